//! Injections: titled texts that are put at a named place in the prompt.

use tavern_kit_macros::{choice, record};

use super::*;

/// Whether a stored injection holds for a whole session or for one branch.
#[choice]
pub enum PromptRuntimePersistedInjectionScope {
    Session,
    Branch,
}

/// An injection that takes part in every prompt of its session or branch.
#[record]
pub struct PromptRuntimePersistedInjectionRecord {
    pub id: String,
    pub scope: PromptRuntimePersistedInjectionScope,
    #[literal("client_injection")]
    pub source_kind: String,
    pub title: String,
    pub content: String,
    /// A `PromptRuntimeInjectionPlacement`.
    pub placement: String,
    #[empty_is_absent]
    pub placement_params: Nullable<PromptRuntimeInjectionPlacementParams>,
    pub order: i64,
    pub enabled: bool,
    /// The only prompt mode it applies in; null for all.
    pub mode_scope: Nullable<PromptSnapshotMode>,
    /// Its lifetime; null for ever.
    pub ttl_ms: Nullable<i64>,
    pub created_by: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// An injection to store.
#[record(on_write = clear_empty_params)]
pub struct PromptRuntimePersistedInjectionWriteInput {
    #[literal("client_injection")]
    pub source_kind: String,
    /// Not blank; at most 256 characters.
    pub title: String,
    /// Not blank; at most 8000 characters and 2000 tokens.
    pub content: String,
    /// A `PromptRuntimeInjectionPlacement`.
    pub placement: String,
    /// For the placements that need a floor, an offset or a depth.
    pub placement_params: Option<PromptRuntimeInjectionPlacementParamsPatch>,
    /// Within one placement the lower comes first; the server's default is 100.
    pub order: Option<i64>,
    /// The server's default is true.
    pub enabled: Option<bool>,
    pub mode_scope: Option<PromptSnapshotModePatch>,
    pub ttl_ms: Option<IntPatch>,
}

/// The changes to a stored injection. There must be one.
#[record(on_write = clear_empty_params)]
pub struct PromptRuntimePersistedInjectionPatchInput {
    #[literal("client_injection")]
    pub source_kind: Option<String>,
    pub title: Option<String>,
    pub content: Option<String>,
    pub placement: Option<String>,
    /// Null clears them, and so does an object with no field set.
    pub placement_params: Option<PromptRuntimeInjectionPlacementParamsPatch>,
    pub order: Option<i64>,
    pub enabled: Option<bool>,
    pub mode_scope: Option<PromptSnapshotModePatch>,
    pub ttl_ms: Option<IntPatch>,
}

/// The server wants null where there are none.
fn clear_empty_params(injection: &mut Fields<'_>) -> Result<(), Mismatch> {
    injection.null_if_empty("placement_params");
    Ok(())
}

/// Where an injection goes. Those that name a floor or a depth need `placementParams`. The worldbook's finer
/// places need the mode "compat_plus" or "native", and those of contributor blocks "native".
#[choice]
pub enum PromptRuntimeInjectionPlacement {
    BeforeSystemPrompt,
    AfterSystemPrompt,
    BeforeCharacter,
    AfterCharacter,
    BeforePersona,
    AfterPersona,
    BeforeWorldbook,
    AfterWorldbook,
    BeforeMemory,
    AfterMemory,
    BeforeExamples,
    AfterExamples,
    BeforeHistory,
    AfterHistory,
    BeforeCurrentUserInput,
    AfterCurrentUserInput,
    BeforeOutputInstruction,
    BeforeAssistantPrefill,
    BeforeFloor,
    AfterFloor,
    BeforeFloorFromEnd,
    AfterFloorFromEnd,
    WorldbookDepth,
    WorldbookBefore,
    WorldbookAfter,
    WorldbookAuthorNoteTop,
    BeforeContributorBlock,
    AfterContributorBlock,
}

/// Whether an injection holds for one request, or is stored for a session or a branch.
#[choice]
pub enum PromptRuntimeInjectionScope {
    Request,
    Session,
    Branch,
}

/// Who made an injection.
#[choice]
pub enum PromptRuntimeInjectionSourceKind {
    ClientInjection,
    AgentInjection,
    DebugInjection,
    SystemOverride,
}

/// The floor, offset or depth that a placement needs. Each is 0 or more.
#[record]
pub struct PromptRuntimeInjectionPlacementParams {
    pub floor_no: Option<i64>,
    /// 0 is the last floor of the history window.
    pub offset: Option<i64>,
    pub depth: Option<i64>,
}

/// An injection for one request, which can have up to 32.
#[record]
pub struct PromptRuntimeInjectionInput {
    /// The HTTP API accepts `client_injection` only.
    pub source_kind: PromptRuntimeInjectionSourceKind,
    /// At most 256 characters.
    pub title: String,
    /// At most 8000 characters and 2000 tokens; 4000 tokens for all applied items together.
    pub content: String,
    pub placement: PromptRuntimeInjectionPlacement,
    /// A server may ignore it in a turn's request. It is heeded in a stored injection.
    #[empty_is_absent]
    pub placement_params: Option<PromptRuntimeInjectionPlacementParams>,
    /// Within one placement the lower comes first; the server's default is 100.
    pub order: Option<i64>,
    /// The HTTP API accepts request only.
    pub scope: Option<PromptRuntimeInjectionScope>,
}
