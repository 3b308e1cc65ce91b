//! Further names for types that several resources share, under which TypeScript programs know them.

use tavern_kit_macros::alias;

use super::*;

macro_rules! aliases {
    ($($target:ident as $($name:ident),+;)*) => {$($(
        #[alias]
        pub type $name = $target;
    )+)*};
}

aliases! {
    BatchDeleteItem as MemoriesBatchDeleteItem, MessagesBatchDeleteItem, PagesBatchDeleteItem;
    BatchDeleteMeta as MemoriesBatchDeleteMeta, MessagesBatchDeleteMeta, PagesBatchDeleteMeta,
        PresetEntriesBatchDeleteMeta, UsersBatchDeleteMeta, WorldbookEntriesBatchDeleteMeta;
    BatchDeleteResult as MemoriesBatchDeleteResult, MessagesBatchDeleteResult, PagesBatchDeleteResult;
    BatchItem as SessionsBatchItemResult, UsersBatchItem, WorldbookEntriesBatchItem;
    BatchUpdateMeta as PresetEntriesBatchUpdateMeta, WorldbookEntriesBatchUpdateMeta;
    EffectiveConfigSource as SessionEffectiveConfigSource;
    EffectiveLlmProfileView as SessionEffectiveLlmProfile;
    EffectiveMcpBindingRecord as SessionEffectiveMcpBinding;
    EffectiveMcpBindingView as SessionEffectiveMcp;
    EffectiveToolPoliciesView as SessionEffectiveToolPolicies;
    EffectiveToolPolicyOverrideRecord as SessionEffectiveToolPolicyOverride;
    FloorIrreversibleSideEffect as TavernRespondIrreversibleSideEffect,
        TemporaryConversationIrreversibleSideEffect;
    FloorRunError as TavernRespondRunErrorPayload;
    FloorRunPendingOutput as TavernRespondRunPendingOutputPayload;
    FloorRunPhase as TavernRespondRunPhase;
    FloorRunPublicPhase as TavernRespondRunPublicPhase;
    FloorRunStatus as TavernRespondRunStatus;
    FloorRunType as TavernRespondRunType;
    FloorRunVerifierIssue as PromptRuntimeHistoricalExplainVerifierIssue,
        TavernRespondRunVerifierIssuePayload;
    FloorRunVerifierSnapshot as TavernRespondRunVerifierPayload;
    FloorState as RespondFinalState;
    JobMutationResult as BackupJobMutationResult, ChatTransferJobMutationResult;
    JobStatus as BackupJobStatus, ChatTransferJobStatus, MemoryJobStatus, ProjectAgentJobStatus,
        ToolRuntimeJobStatus;
    ListMeta as BackupJobsListMeta, ChatTransferJobsListMeta, ClientDataListMeta, McpListMeta,
        MemoryJobsListMeta, MemoryScopesListMeta, OperationLogsListMeta, ToolsListMeta, VcTagsListMeta;
    MemoryScope as PromptRuntimeMemoryInjectionScope, PromptRuntimeMemorySelectedItemScope;
    MemoryScopeJobResult as MemoryJobMutationResult;
    MemoryStatus as PromptRuntimeMemoryInjectionStatus;
    MemorySummaryTier as PromptRuntimeMemoryInjectionSummaryTier;
    MemoryType as PromptRuntimeMemoryInjectionType;
    ProjectMcpBindingStatus as SessionRuntimeToolExposureServerState;
    PromptAssetSummary as PresetListItem, RegexProfileListItem, WorldbookListItem;
    PromptIntent as PromptRuntimePromptIntent;
    PromptMessage as PromptRuntimeInspectPreparedTurnMessage, RespondDryRunMessage;
    PromptRuntimeMessageRole as PresetEntryRole;
    PromptRuntimePersistentDeliveryPolicy as RespondDeliveryOptions;
    PromptRuntimePersistentStructurePolicy as RespondStructureOptions;
    PromptRuntimeVisibilityPolicy as RespondDryRunVisibility;
    PromptSnapshotMode as SessionPromptMode;
    PromptSnapshotWorldbookInsertion as PromptRuntimeWorldbookMatchInsertion;
    RespondTurnConfig as PromptRuntimeInspectTurnConfigInput;
    ToolExecutionDeliveryMode as SessionRuntimeToolDeliveryMode;
    ToolExecutionProviderType as TavernRespondToolProviderType;
    ToolExecutionReplaySafety as SessionRuntimeToolReplaySafety, TavernRespondToolReplaySafety;
    ToolSideEffectLevel as McpDefaultSideEffectLevel, TavernRespondToolSideEffectLevel;
    TurnSessionStateDeleteWrite as PromptRuntimeInspectSessionStateDelete;
}
