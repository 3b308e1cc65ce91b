//! What a database does for the runtime store. It loads and saves; [`Route`] has the rules.

use serde::{Deserialize, Serialize};
use tavern_engine::{
    id::{CommandId, SessionId, WorkerId},
    remote::{AgentServerEvent, RouteState},
    store::Outcome,
};
use tavern_kit::Json;

use super::{Route, Signals, Topic};

pub(crate) trait Backend: Send + Sync + 'static {
    /// Raised after each commit, by whichever process made it.
    fn signals(&self) -> &Signals;

    fn change(&self, change: Change) -> Outcome<'_, ()>;

    fn route(&self, id: SessionId) -> Outcome<'_, Option<Route>>;

    /// A tenant's, by falling id.
    fn routes(&self, tenant_id: String, before: Option<SessionId>, limit: u32) -> Outcome<'_, Vec<Route>>;

    fn events(&self, id: SessionId, after: u64, limit: u32) -> Outcome<'_, Vec<StoredEvent>>;

    /// Takes the routes that have waited longest, passing over those that others are taking.
    fn claim(&self, claimant: Claimant, limit: u32) -> Outcome<'_, Vec<Route>>;

    fn forget_receipts(&self, older_than_ms: u64) -> Outcome<'_, ()>;
}

pub(crate) struct Change {
    pub session_id: SessionId,
    /// A tenant and its command. Changes with the same one take turns.
    pub command: Option<(String, CommandId)>,
    /// False writes nothing.
    pub apply: Box<dyn FnOnce(&mut Transaction) -> bool + Send>,
}

#[derive(Default)]
pub(crate) struct Transaction {
    /// The database's time, in Unix milliseconds.
    pub now: u64,
    /// Taking it away deletes it.
    pub route: Option<Route>,
    /// The command's.
    pub receipt: Option<Receipt>,
    /// For a command: how many of its tenant's sessions are waiting for a worker, or have one.
    pub active_sessions: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub digest: Vec<u8>,
    pub result: Json,
}

#[derive(Clone)]
pub(crate) struct StoredEvent {
    pub sequence: u64,
    pub json: String,
}

#[derive(Clone)]
pub(crate) struct Claimant {
    pub worker_id: WorkerId,
    pub lease_ms: u64,
}

impl Transaction {
    /// Who must hear of it once it is committed.
    pub fn topics(&self, is_command: bool) -> Vec<Topic> {
        let Some(route) = &self.route else { return Vec::new() };
        let id = || route.session.session_id.clone();
        let topics = [
            (!route.unsaved.is_empty()).then(|| Topic::Events(id())),
            (is_command && route.claim.is_some()).then(|| Topic::Post(id())),
            matches!(route.session.state, RouteState::Queued | RouteState::Suspended).then_some(Topic::Work),
        ];
        topics.into_iter().flatten().collect()
    }
}

impl From<&AgentServerEvent> for StoredEvent {
    fn from(event: &AgentServerEvent) -> Self {
        Self { sequence: event.sequence, json: serde_json::to_string(event).expect("its keys are strings") }
    }
}
