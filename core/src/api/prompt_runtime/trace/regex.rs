//! What the regex rules did.

use tavern_kit_macros::{choice, record};

/// The moments at which regex rules can run.
#[choice]
pub enum PromptRuntimeRegexPhaseId {
    #[wire("persist.user_input")]
    PersistUserInput,
    #[wire("prompt.user_input")]
    PromptUserInput,
    #[wire("persist.ai_output")]
    PersistAiOutput,
    #[wire("prompt.world_info.reserved")]
    PromptWorldInfoReserved,
}

/// Whether a phase's rules ran, or are known but never run.
#[choice]
pub enum PromptRuntimeRegexPhaseStatus {
    Executed,
    Reserved,
}

/// Why a rule did not apply.
#[choice]
pub enum PromptRuntimeRegexSkipReason {
    ChannelFiltered,
    DepthFiltered,
    InvalidRegex,
    NoMatch,
    ReservedNonExecutable,
}

/// Which macros are expanded inside a rule.
#[choice]
pub enum PromptRuntimeRegexSubstitutionMode {
    BareVariableOnly,
}

/// A rule that did not apply.
#[record]
pub struct PromptRuntimeRegexSkippedRule {
    pub rule_name: String,
    pub reason: PromptRuntimeRegexSkipReason,
}

/// Which copy of a text the rules work on.
#[choice]
pub enum PromptRuntimeRegexPhaseTraceChannel {
    Persist,
    Prompt,
    Display,
    Edit,
}

/// What the rules did in one phase.
#[record]
pub struct PromptRuntimeRegexPhaseTrace {
    pub phase_id: PromptRuntimeRegexPhaseId,
    /// SillyTavern's placement number.
    pub placement: i64,
    pub channel: Nullable<PromptRuntimeRegexPhaseTraceChannel>,
    pub status: PromptRuntimeRegexPhaseStatus,
    /// Whether the text came out different.
    pub changed: bool,
    pub depth: Nullable<i64>,
    pub input_text_hash: Nullable<String>,
    pub output_text_hash: Nullable<String>,
    pub candidate_rule_names: Vec<String>,
    pub matched_rule_names: Vec<String>,
    pub skipped_rules: Vec<PromptRuntimeRegexSkippedRule>,
}

/// What the regex rules did in a turn.
#[record]
pub struct PromptRuntimeRegexTrace {
    pub user_input_rules: Vec<String>,
    pub ai_output_rules: Vec<String>,
    /// The user's message after the input rules.
    pub preprocessed_user_message: Nullable<String>,
    pub phases: Option<Vec<PromptRuntimeRegexPhaseTrace>>,
    pub reserved_placements: Option<Vec<i64>>,
    pub substitution_mode: Option<PromptRuntimeRegexSubstitutionMode>,
}
