use serde::{Deserialize, Serialize};
use tavern_kit::portable::{MaybeSend, MaybeSync};

use super::Outcome;
use crate::{
    id::{ExecutionCheckpointId, SessionId},
    message::ConversationMessage,
};

/// A copy of a session's context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    #[serde(flatten)]
    pub info: CheckpointInfo,
    pub messages: Vec<ConversationMessage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckpointInfo {
    /// Ids sort by time.
    pub checkpoint_id: ExecutionCheckpointId,
    pub session_id: SessionId,
    pub trigger: CheckpointTrigger,
    #[serde(default)]
    pub label: Option<String>,
    pub message_count: usize,
    /// Milliseconds since the Unix epoch.
    pub created_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckpointTrigger {
    Manual,
    PreCompaction,
    PreRestore,
}

pub trait CheckpointStore: MaybeSend + MaybeSync + 'static {
    fn save_checkpoint(&self, checkpoint: Checkpoint) -> Outcome<'_, ()>;

    /// In any order.
    fn list_checkpoints(&self, session_id: SessionId) -> Outcome<'_, Vec<CheckpointInfo>>;

    fn load_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, Option<Checkpoint>>;

    /// One that is not there is no error.
    fn delete_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, ()>;
}
