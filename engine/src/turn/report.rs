use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    EngineError,
    event::{AgentEvent, CompletionReason},
    id::{RequestId, ToolUseId},
    journal::TurnOutcome,
    model::ModelError,
    tool::ToolResult,
    usage::TokenUsage,
};

/// What came of a turn.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnReport {
    pub request_id: RequestId,
    pub outcome: TurnOutcome,
    /// Of the last reply, as far as it got.
    pub text: String,
    pub steps: u32,
    pub usage: TokenUsage,
    /// In the order in which they finished.
    pub tool_results: Vec<ToolRecord>,
    pub failure: Option<TurnFailure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRecord {
    pub id: ToolUseId,
    pub name: String,
    pub args: Value,
    pub result: ToolResult,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnFailure {
    /// `model` or `store`.
    pub source: String,
    pub code: String,
    pub message: String,
}

impl TurnReport {
    pub(super) fn new(request_id: RequestId) -> Self {
        let (text, usage, tool_results) = Default::default();
        Self { request_id, outcome: TurnOutcome::Done, text, steps: 0, usage, tool_results, failure: None }
    }

    pub(crate) fn last_event(&self) -> AgentEvent {
        let reason = match (self.outcome, self.failure.clone()) {
            (_, Some(TurnFailure { source, code, message })) => {
                return AgentEvent::TurnError { scope: source, code, message, recoverable: false };
            }
            (TurnOutcome::Interrupted | TurnOutcome::Error, _) => return AgentEvent::TurnAborted,
            (TurnOutcome::Done, _) => CompletionReason::Done,
            (TurnOutcome::MaxSteps, _) => CompletionReason::MaxSteps,
            (TurnOutcome::BudgetExceeded, _) => CompletionReason::BudgetExceeded,
        };
        AgentEvent::TurnCompleted { reason, text: self.text.clone(), steps: self.steps, usage: self.usage }
    }
}

impl From<ModelError> for TurnFailure {
    fn from(error: ModelError) -> Self {
        Self { source: "model".into(), code: error.code.as_str().into(), message: error.message }
    }
}

impl From<EngineError> for TurnFailure {
    fn from(error: EngineError) -> Self {
        Self { source: "store".into(), code: error.code.to_string(), message: error.message }
    }
}
