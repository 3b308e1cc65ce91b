//! How tool calls travelled.

use tavern_kit_macros::{choice, record};

use super::*;

/// How tool calls travel: by the model's own function calling, written into the text, or not at all.
#[choice]
pub enum PromptRuntimeToolTransportKind {
    NativeFunctionCall,
    TextProtocol,
    None,
}

/// Why a tool transport was chosen.
#[choice]
pub enum PromptRuntimeToolTransportReasonCode {
    ExplicitOverride,
    OverrideRejectedByMode,
    ModeDisallowsTransport,
    ToolsDisabled,
    InstanceNotSupportsFunctionCall,
    DefaultNativeFunctionCall,
}

/// Why a tool call in the model's text was refused.
#[choice]
pub enum PromptRuntimeToolTransportDiagnosticReason {
    ToolNotRegistered,
    JsonParseFailed,
    MissingArgsField,
    MissingCallId,
    MissingToolName,
    DuplicateCallId,
    MalformedBlock,
    MalformedAttributes,
    InvalidToolName,
}

/// The tool transport that a turn used, and why.
#[record]
pub struct PromptRuntimeToolTransportSelection {
    pub transport: PromptRuntimeToolTransportKind,
    pub reason_code: PromptRuntimeToolTransportReasonCode,
    pub reason_detail: Option<String>,
}

/// A tool-call block in the model's text that was refused.
#[record]
pub struct PromptRuntimeToolTransportDiagnostic {
    pub call_id: Nullable<String>,
    pub tool_name: Nullable<String>,
    pub reason: PromptRuntimeToolTransportDiagnosticReason,
    pub excerpt: String,
}

/// How the list of tools found its place in the prompt.
#[choice]
pub enum PromptRuntimeToolTransportToolListPlacementMode {
    StrictFixed,
    ContributorChain,
}

/// The list of tools that the text protocol wrote into the prompt.
#[record]
pub struct PromptRuntimeToolTransportToolList {
    pub injected: bool,
    pub contributor_id: Option<String>,
    pub placement_mode: Option<PromptRuntimeToolTransportToolListPlacementMode>,
    pub tool_count: i64,
    pub token_count: Option<i64>,
    pub budget_group: Option<String>,
}

/// The tool calls that the text protocol found in the reply.
#[record]
pub struct PromptRuntimeToolTransportParsing {
    pub block_count: i64,
    pub accepted_count: i64,
    pub rejected_count: i64,
    pub diagnostics: Vec<PromptRuntimeToolTransportDiagnostic>,
    /// The keys are diagnostic reasons.
    pub diagnostics_by_reason: Option<HashMap<String, i64>>,
}

/// The tool results that the text protocol wrote back.
#[record]
pub struct PromptRuntimeToolTransportToolResult {
    pub written_back: bool,
    pub block_count: i64,
    pub token_count: i64,
    pub budget_group: String,
}

/// How tool calls travelled between the server and the model.
#[record]
pub struct PromptRuntimeToolTransportTrace {
    pub selection: PromptRuntimeToolTransportSelection,
    pub tool_list: Option<PromptRuntimeToolTransportToolList>,
    pub tool_choice_applied: Option<bool>,
    pub streaming_tool_call_unsupported: Option<bool>,
    pub parsing: Option<PromptRuntimeToolTransportParsing>,
    pub tool_result: Option<PromptRuntimeToolTransportToolResult>,
}
