//! Which floors became the history.

use tavern_kit_macros::record;

use super::*;

/// The floors that a prompt was not allowed to see.
#[record]
pub struct PromptRuntimeVisibilityTrace {
    /// Floors kept out of the history.
    pub filtered_floor_nos: Vec<i64>,
    pub hidden_floor_ranges: Option<Vec<PromptRuntimeVisibilityRange>>,
}

/// A place where the history does not alternate as it should.
#[record]
pub struct PromptRuntimeHistoryNormalizationViolation {
    #[literal("adjacent_assistant_floors")]
    pub code: String,
    pub message: String,
    pub source_floor_ids: Vec<String>,
    pub source_message_ids: Vec<String>,
}

/// User messages in a row that count as one turn.
#[record]
pub struct PromptRuntimeMergedUserGroupSummary {
    #[literal("user")]
    pub effective_role: String,
    pub source_floor_ids: Vec<String>,
    pub source_message_ids: Vec<String>,
    pub includes_current_input: bool,
}

/// How the stored floors became the turns of a prompt.
#[record]
pub struct PromptRuntimeHistoryNormalizationTrace {
    pub raw_entry_count: i64,
    /// After merging.
    pub effective_turn_count: i64,
    /// After the history window.
    pub selected_turn_count: i64,
    /// User floors at the end that have no reply yet.
    pub trailing_user_source_floor_ids: Vec<String>,
    pub merged_user_groups: Vec<PromptRuntimeMergedUserGroupSummary>,
    pub violations: Vec<PromptRuntimeHistoryNormalizationViolation>,
}
