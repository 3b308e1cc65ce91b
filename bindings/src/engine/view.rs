//! The session view, as patches. Each language applies them to its own copy, so a chunk costs the same in any history.

use futures_channel::mpsc;
use futures_util::{Stream, StreamExt, TryStreamExt, future::ready, stream};
use kit::{
    Json,
    foreign::{Batches, Items, Result},
};
use serde::{Deserialize, Serialize};
use tavern_engine::{
    event::SessionStreamEvent,
    message::ConversationMessage,
    view::{Delivery, ViewPatch, ViewReducer, view_state_from_history},
};

use super::mirrored;

/// All that a screen shows of a session.
#[derive(uniffi::Record, Default)]
pub struct AgentViewState {
    pub status: AgentViewStatus,
    pub messages: Vec<AgentViewMessage>,
    /// The calls that have not ended.
    pub active_tools: Vec<AgentActiveTool>,
    pub usage: AgentViewUsage,
    /// What ended the last turn, until another starts.
    pub last_error: Option<AgentViewFailure>,
    /// The last 20 recoverable errors.
    pub notices: Vec<AgentViewFailure>,
}

#[derive(uniffi::Enum, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentViewStatus {
    #[default]
    Idle,
    Thinking,
    Responding,
    Tooling,
    AwaitingPermission,
    Compacting,
    Error,
}

#[derive(uniffi::Record, Deserialize)]
pub struct AgentViewMessage {
    pub id: String,
    /// `user` or `assistant`.
    pub role: String,
    pub parts: Vec<AgentViewPart>,
}

#[derive(uniffi::Enum, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum AgentViewPart {
    Text {
        text: String,
    },
    Thinking {
        text: String,
    },
    ToolCall {
        id: String,
        name: String,
        args: Json,
        status: AgentToolStatus,
        result_text: Option<String>,
        error_message: Option<String>,
    },
}

#[derive(uniffi::Enum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentToolStatus {
    Proposed,
    AwaitingPermission,
    Running,
    Completed,
    Failed,
    Denied,
    Aborted,
}

#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentActiveTool {
    pub id: String,
    pub name: String,
    pub args: Json,
    pub status: AgentToolStatus,
    /// What an answer must name, while the call waits for one.
    pub permission_request_id: Option<String>,
    pub progress_message: Option<String>,
    pub output_tail: String,
}

#[derive(uniffi::Record, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentViewUsage {
    pub turn_tokens: u64,
    pub session_tokens: u64,
    pub requests: u64,
}

#[derive(uniffi::Record, Deserialize)]
pub struct AgentViewFailure {
    pub scope: String,
    pub code: String,
    pub message: String,
}

/// Those with `start` are splices: at that position, `removed` items give way to `added`.
#[derive(uniffi::Enum, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum AgentViewPatch {
    Messages { start: i32, removed: i32, added: Vec<AgentViewMessage> },
    Parts { message: i32, start: i32, removed: i32, added: Vec<AgentViewPart> },
    Append { message: i32, part: i32, text: String },
    ActiveTools { start: i32, removed: i32, added: Vec<AgentActiveTool> },
    Notices { start: i32, removed: i32, added: Vec<AgentViewFailure> },
    Status { status: AgentViewStatus },
    Usage { usage: AgentViewUsage },
    LastError { last_error: Option<AgentViewFailure> },
}

#[derive(uniffi::Enum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentDelivery {
    Stream,
    /// Each block at once, when it is whole.
    #[serde(rename = "final")]
    Whole,
    /// For thinking only. It is still generated, and paid for.
    Off,
}

enum Input {
    Events(Vec<SessionStreamEvent>),
    UserMessage(String),
    Delivery(Delivery),
}

#[derive(uniffi::Object)]
pub struct AgentViewPatches {
    patches: Batches<Items<AgentViewPatch>>,
    inputs: mpsc::UnboundedSender<Option<kit::Result<Input>>>,
}

#[uniffi::export]
impl AgentViewPatches {
    /// What the first patch applies to.
    fn empty_state(&self) -> AgentViewState {
        AgentViewState::default()
    }

    /// Events do not carry what the user said.
    fn append_user_message(&self, text: String) {
        let _ = self.inputs.unbounded_send(Some(Ok(Input::UserMessage(text))));
    }

    fn set_delivery(&self, text: AgentDelivery, thinking: AgentDelivery) -> Result<()> {
        let delivery = Delivery { text: mirrored(text)?, thinking: mirrored(thinking)? };
        let _ = self.inputs.unbounded_send(Some(Ok(Input::Delivery(delivery))));
        Ok(())
    }

    async fn next_batch(&self) -> Result<Option<Vec<AgentViewPatch>>> {
        self.patches.next().await
    }

    fn cancel(&self) {
        self.patches.cancel();
    }
}

impl AgentViewPatches {
    pub(super) fn of(
        history: &[ConversationMessage],
        events: impl Stream<Item = kit::Result<Vec<SessionStreamEvent>>> + Send + 'static,
    ) -> Self {
        let mut reducer =
            ViewReducer::new(view_state_from_history(history, Delivery::default()), Delivery::default());
        let first = ViewPatch::Messages { start: 0, removed: 0, added: reducer.state().messages.clone() };
        let (inputs, given) = mpsc::unbounded();
        // `None` is the end of the events. What the user said comes before the reply to it.
        let heard = events.map_ok(Input::Events).map(Some).chain(stream::iter([None]));
        let all = stream::select_with_strategy(given, heard, |(): &mut ()| stream::PollNext::Left)
            .scan((), |(), input| ready(input));
        let later = all.map_ok(move |input| match input {
            Input::Events(batch) => reducer.reduce(&batch),
            Input::UserMessage(text) => reducer.append_user_message(text),
            Input::Delivery(delivery) => reducer.set_delivery(delivery),
        });
        let patches = stream::iter([Ok(vec![first])])
            .chain(later)
            .map_ok(|patches| stream::iter(patches).map(mirrored))
            .try_flatten();
        Self { patches: Batches::open(patches.boxed().into()), inputs }
    }
}
