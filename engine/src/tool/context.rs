//! What a running tool can reach, and what it tells the session.

use std::sync::Arc;

use tavern_kit::{
    Timer,
    portable::{BoxFuture, MaybeSend, MaybeSync},
};
use tokio_util::sync::CancellationToken;

use super::{BoxError, Invocation, Mask};
use crate::{
    id::{SessionId, ToolUseId},
    permission::Approver,
};

/// What belongs to one turn.
#[derive(Clone, Default)]
pub struct TurnControl {
    pub cancel: CancellationToken,
    /// Asked in place of the session's `ask_user`.
    pub approver: Option<Arc<dyn Approver>>,
}

/// What happens between the pipeline's steps. The session makes events of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolNotice {
    Progress { id: ToolUseId, message: String },
    Output { id: ToolUseId, text: String },
    McpConnected { server: String },
    McpConnectFailed { server: String, message: String },
    McpDiscovered { server: String, tools: Vec<String> },
    McpClosed { server: String },
    Warning { scope: &'static str, code: &'static str, message: String },
}

/// Any closure that takes a notice. It may be called on any thread.
pub trait NoticeListener: Fn(ToolNotice) + MaybeSend + MaybeSync + 'static {}

impl<F: Fn(ToolNotice) + MaybeSend + MaybeSync + 'static> NoticeListener for F {}

/// Keeps what tools save, and results that are too long for the model.
pub trait ArtifactSink: MaybeSend + MaybeSync + 'static {
    /// Gives the artifact's id.
    fn save(&self, name: String, content: String) -> BoxFuture<'_, Result<String, String>>;
}

/// The session, as its tools see it.
pub(crate) struct Surroundings {
    pub session_id: SessionId,
    pub timer: Arc<dyn Timer>,
    pub notify: Arc<dyn NoticeListener>,
    pub mask: Mask,
    pub artifacts: Option<Arc<dyn ArtifactSink>>,
}

/// Given to a tool for one call.
#[derive(Clone)]
pub struct ToolContext {
    pub(super) call: Invocation,
    pub(super) cancel: CancellationToken,
    pub(crate) surroundings: Arc<Surroundings>,
}

impl ToolContext {
    pub fn call(&self) -> &Invocation {
        &self.call
    }

    pub fn session_id(&self) -> &SessionId {
        &self.surroundings.session_id
    }

    /// Fires when the call is stopped, times out or ends. Work outside the tool's future should watch it.
    pub fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }

    /// Says what the tool is doing now.
    pub fn progress(&self, message: impl Into<String>) {
        self.tell(message.into(), |id, message| ToolNotice::Progress { id, message });
    }

    /// Adds to the output that people can watch. The model does not see it.
    pub fn output(&self, text: impl Into<String>) {
        self.tell(text.into(), |id, text| ToolNotice::Output { id, text });
    }

    /// Gives the artifact's id.
    pub async fn save_artifact(&self, name: String, content: String) -> Result<String, BoxError> {
        let artifacts = self.surroundings.artifacts.as_ref().ok_or("This session keeps no artifacts")?;
        Ok(artifacts.save(name, self.mask(content)).await?)
    }

    /// Text must be masked before it is cut, since half a credential is not recognised.
    pub(crate) fn mask(&self, text: String) -> String {
        self.surroundings.mask.text(text)
    }

    fn tell(&self, text: String, notice: fn(ToolUseId, String) -> ToolNotice) {
        if !self.cancel.is_cancelled() {
            (self.surroundings.notify)(notice(self.call.id().clone(), self.mask(text)));
        }
    }
}
