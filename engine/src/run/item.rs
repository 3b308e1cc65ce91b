use serde::{Deserialize, Serialize};
use tavern_kit::Json;

use crate::{event::SessionStreamEvent, id::ExecutionId, remote::Sequenced};

/// What a run's subscribers get: any number of activities, and then one ending.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunItem {
    pub run_id: ExecutionId,
    /// From 1, without gaps.
    pub sequence: u64,
    /// Milliseconds since the Unix epoch.
    pub timestamp: u64,
    #[serde(flatten)]
    pub kind: RunItemKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunItemKind {
    Activity { activity: Box<SessionStreamEvent> },
    Result { result: Json },
    Cancelled,
    Error { error: PublicError },
}

/// As much of a failure as its subscribers may know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublicError {
    pub code: String,
    pub message: String,
}

impl Default for PublicError {
    fn default() -> Self {
        Self { code: "run_failed".into(), message: "The run failed".into() }
    }
}

impl Sequenced for RunItem {
    fn sequence(&self) -> u64 {
        self.sequence
    }

    fn is_last(&self) -> bool {
        !matches!(self.kind, RunItemKind::Activity { .. })
    }
}
