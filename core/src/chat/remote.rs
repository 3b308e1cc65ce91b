//! The server's side of one chat.

use super::{
    floor::Floor,
    members::{number_of, text_of},
};
use crate::{
    CallOptions, Client, Error, Pager, Result, arguments::Arguments, call::Invocation, codec::JsonText,
};

pub(super) struct Remote {
    pub client: Client,
    pub chat_id: String,
    pub branch_id: String,
    pub is_temporary: bool,
    /// Of [`ChatTurnOptions`](super::ChatTurnOptions).
    pub defaults: Arguments,
}

/// A turn that the server is working on.
pub(super) struct Running {
    /// None when it is on another branch, where it may hide a turn of this one.
    pub floor_id: Option<String>,
    pub input: Option<String>,
    /// Changes as the turn goes on.
    pub moved_at: i64,
}

/// A stretch of a session's timeline.
pub(super) struct Stretch {
    pub floors: Vec<Floor>,
    pub is_last: bool,
    /// How many floors the branch has.
    pub total: usize,
}

impl Remote {
    /// `arguments` has the call's options among them. The chat and its branch are added.
    pub fn invocation(&self, name: &str, arguments: &Arguments) -> Result<Invocation> {
        let refusal =
            || Error::invalid_input("The accountId, headers, timeouts or retry are of the wrong type");
        let options: CallOptions = arguments.json().parse().ok_or_else(refusal)?;
        let arguments = arguments
            .with_text(if self.is_temporary { "conversationId" } else { "sessionId" }, &self.chat_id);
        let mut invocation =
            arguments.with_text("branchId", &self.branch_id).invoke(&self.client, name, &options)?;
        invocation.strict = false;
        Ok(invocation)
    }

    /// The pipeline's future is large, and each caller's would hold a copy.
    pub async fn call(&self, name: &str, arguments: &Arguments, pager: Option<&Pager>) -> Result<Vec<u8>> {
        let mut invocation = self.invocation(name, arguments)?;
        invocation.pager = pager.cloned();
        Box::pin(invocation.value()).await
    }

    pub async fn timeline(&self, offset: usize, limit: usize) -> Result<Stretch> {
        let (arguments, pager) =
            (self.defaults.with_count("offset", offset).with_count("limit", limit), Pager::default());
        let floors = Floor::read_all(&self.call("sessions.timeline", &arguments, Some(&pager)).await?);
        let is_last = pager.is_finished() || floors.len() < limit;
        Ok(Stretch { floors, is_last, total: pager.total().unwrap_or(0) as usize })
    }

    pub async fn active_run(&self) -> Result<Option<Running>> {
        let answer = self.call("sessions.getActiveRun", &self.defaults, None).await?;
        Ok(JsonText(&answer).get("activeRun").map(|run| {
            let is_here = text_of(run, "branchId") == self.branch_id;
            let floor_id = run.get("latestFloorId").filter(|_| is_here).and_then(JsonText::text);
            Running { floor_id, input: None, moved_at: number_of(run, "updatedAt") }
        }))
    }

    pub async fn activate(&self, floor: &Floor, version: u32) -> Result<()> {
        let (of_floor, pager) = (self.defaults.with_text("floorId", &floor.id), Pager::default());
        let (mut shown_slot, mut candidates) = (None, Vec::new());
        while !pager.is_finished() {
            for page in JsonText(&self.call("pages.list", &of_floor, Some(&pager)).await?).items() {
                let (id, slot) = (text_of(page, "id"), Some(number_of(page, "pageNo")));
                if floor.last_page() == Some(&id) {
                    shown_slot = slot;
                }
                if number_of(page, "version") == i64::from(version) {
                    candidates.push((id, slot));
                }
            }
        }
        let Some((id, _)) = candidates.iter().find(|candidate| candidate.1 == shown_slot) else {
            return Err(Error::invalid_input(format!("The floor {} has no version {version}", floor.id)));
        };
        self.call("pages.activate", &self.defaults.with_text("pageId", id), None).await.map(drop)
    }
}
