//! The messages and turns of a temporary conversation.

use tavern_kit_macros::{choice, record};

use super::*;

/// Who speaks in a temporary conversation.
#[choice]
pub enum TemporaryConversationMessageRole {
    User,
    Assistant,
    System,
}

/// How long the model should think. Other words are passed on, and digits alone give a budget in tokens.
#[choice(open)]
pub enum TemporaryConversationReasoningEffort {
    Adaptive,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

/// How tool calls should travel when the purpose is "graph-assistant". "auto" goes by the model's abilities,
/// and "native" falls back to the text protocol where it must.
#[choice]
pub enum TemporaryConversationToolTransportPreference {
    Auto,
    Native,
    TextProtocol,
}

/// A message to add to a temporary conversation.
#[record]
pub struct TemporaryConversationMessageInput {
    pub role: TemporaryConversationMessageRole,
    /// Not empty.
    pub content: String,
}

/// Where an appended message was put.
#[record]
pub struct TemporaryConversationMessageRef {
    pub conversation_id: String,
    pub floor_id: String,
    pub page_id: String,
    pub message_id: String,
    /// The message's place within its page.
    pub seq: i64,
    pub role: TemporaryConversationMessageRole,
}

/// Sampling settings for one turn of a temporary conversation.
#[record]
pub struct TemporaryConversationGenerationParams {
    /// 1 to 64 characters; the model may still give no reasoning.
    pub reasoning_effort: Option<TemporaryConversationReasoningEffort>,
    /// 0 to 2.
    #[range(0..=2)]
    pub temperature: Option<f64>,
    /// 0 to 1.
    #[range(0..=1)]
    pub top_p: Option<f64>,
    /// At least 1.
    #[range(1..)]
    pub max_output_tokens: Option<i64>,
    /// At least 1; the budget for assembling the prompt, not a setting of the model.
    #[range(1..)]
    pub max_context_tokens: Option<i64>,
}

/// What to answer, and the settings of the turn.
#[record(on_write = drop_auto_transport)]
pub struct TemporaryConversationRespondInput {
    /// Appended first; without it the messages already appended are answered.
    pub input_message: Option<TemporaryConversationMessageInput>,
    /// At most 200000 characters, put into this turn's prompt and not into the transcript; the server ignores
    /// a blank one.
    pub dynamic_context: Option<String>,
    #[empty_is_absent]
    pub generation_params: Option<TemporaryConversationGenerationParams>,
    pub tool_transport_preference: Option<TemporaryConversationToolTransportPreference>,
}

/// It is the server's default, and older servers do not know the field.
fn drop_auto_transport(body: &mut Fields<'_>) -> Result<(), Mismatch> {
    if body.is("tool_transport_preference", "auto") {
        body.remove("tool_transport_preference");
    }
    Ok(())
}

/// The floor to generate again, and the settings of the turn.
#[record(base)]
pub struct TemporaryConversationRetryInput {
    /// A committed floor of this conversation.
    pub floor_id: String,
    /// Put into this turn's prompt, and not into the transcript.
    pub dynamic_context: Option<String>,
    #[empty_is_absent]
    pub generation_params: Option<TemporaryConversationGenerationParams>,
    /// Tool executions that the caller allows to be replayed.
    pub confirmed_execution_ids: Option<Vec<String>>,
    /// Session state changes that the caller allows to be replayed.
    pub confirmed_session_state_mutation_ids: Option<Vec<String>>,
}

/// The floor and the step to generate again from, and the settings of the turn.
#[record(extends = TemporaryConversationRetryInput)]
pub struct TemporaryConversationRetryStepInput {
    /// The generation step to start again from, counted from 1.
    #[range(1..)]
    pub from_step_index: i64,
}

/// A committed turn of a temporary conversation.
#[record(base, on_read = count_tokens)]
pub struct TemporaryConversationResult {
    #[essential]
    pub conversation_id: String,
    #[essential]
    pub branch_id: String,
    pub floor_id: String,
    pub floor_no: i64,
    /// The output page, which can be exported.
    #[essential]
    pub page_id: String,
    #[default("")]
    pub generated_text: String,
    /// The tokens sent to the model, by either name in `totalUsage`, or 0.
    #[local]
    pub input_tokens: i64,
    /// The tokens that the model wrote, by either name in `totalUsage`, or 0.
    #[local]
    pub output_tokens: i64,
    /// The provider's total, or else the sum of the two.
    #[local]
    pub total_tokens: i64,
    #[default({})]
    pub total_usage: ApiUsage,
    /// The floor's state ("committed"), or the model's finish reason.
    pub final_state: Option<String>,
}

/// A turn that was generated again from one of its steps.
#[record(extends = TemporaryConversationResult)]
pub struct TemporaryConversationRetryStepResult {
    /// The first step that was thrown away, counted from 1.
    #[default(0)]
    pub discarded_from_step_index: i64,
    /// Writes by earlier steps, which are not undone.
    pub irreversible_side_effects: Vec<FloorIrreversibleSideEffect>,
}
