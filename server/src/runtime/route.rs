//! A hosted session, apart from its journal: whose it is, who runs it, what waits for it, and where its stream is.

use serde::{Deserialize, Serialize};
use tavern_engine::{
    EngineError, ErrorCode, Result,
    event::{AgentEvent, SessionStreamEvent},
    id::{EventId, InputId, MessageId, RequestId, WorkerId},
    journal::{PendingInput, Priority},
    message::{ConversationMessage, UserMessageContent},
    model::{ModelMessage, Role},
    remote::{
        AgentServerEvent, ApprovalRequest, ApprovalScope, PROTOCOL_VERSION, RemoteSession, RouteState,
        ServerEventBody,
    },
};

use super::{Claimant, StoredEvent};

const LARGEST_EVENT_BYTES: usize = 4 << 20;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Route {
    pub tenant_id: String,
    pub session: RemoteSession,
    /// The subject who spoke last, and so answers for what the model does.
    pub speaker: String,
    pub is_closed: bool,
    /// From when a worker may take it: since it was queued, or once its claim has run out.
    pub claimable_at: Option<u64>,
    pub claim: Option<Claim>,
    /// Rises with each claim.
    pub fencing_token: u64,
    /// The claims since a turn last ended that did not begin with an idle session.
    pub recoveries: u32,
    pub inbox: Vec<Letter>,
    pub questions: Vec<Question>,
    /// Subjects, and the signatures of calls that they have approved for the whole session.
    pub grants: Vec<(String, String)>,
    /// The last event, and the last one that is no longer kept.
    pub head: u64,
    pub forgotten: u64,
    pub settled: Settled,
    #[serde(skip)]
    pub unsaved: Vec<StoredEvent>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Claim {
    pub worker_id: WorkerId,
    /// The number of its last report, so that one whose answer was lost can be made again.
    pub reports: u64,
}

/// It stays in the inbox until the journal has it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Letter {
    pub id: InputId,
    pub subject: String,
    pub post: Post,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Post {
    Input { content: UserMessageContent, priority: Priority, expected_request_id: Option<RequestId> },
    Abort { request_id: Option<RequestId> },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Question {
    pub request: ApprovalRequest,
    pub subject: String,
    pub answer: Option<(bool, Option<String>, ApprovalScope)>,
}

/// The events up to `cursor` tell what the history holds up to `message`, with its tool results.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub cursor: u64,
    pub message: Option<MessageId>,
}

impl Route {
    pub fn new(tenant_id: String, speaker: String, session: RemoteSession) -> Self {
        Self {
            tenant_id,
            session,
            speaker,
            is_closed: false,
            claimable_at: None,
            claim: None,
            fencing_token: 0,
            recoveries: 0,
            inbox: Vec::new(),
            questions: Vec::new(),
            grants: Vec::new(),
            head: 0,
            forgotten: 0,
            settled: Settled::default(),
            unsaved: Vec::new(),
        }
    }

    /// Asks for a worker, unless it has one or has asked.
    pub fn queue(&mut self, now: u64) {
        if self.claimable_at.is_none() {
            (self.claimable_at, self.session.state) = (Some(now), RouteState::Queued);
        }
    }

    pub fn claim(&mut self, claimant: &Claimant, now: u64) {
        self.recoveries += u32::from(self.session.state != RouteState::Queued);
        self.fencing_token += 1;
        self.claim = Some(Claim { worker_id: claimant.worker_id.clone(), reports: 0 });
        self.claimable_at = Some(now + claimant.lease_ms);
        self.questions.clear();
        self.session.state = RouteState::Running;
    }

    pub fn claim_with(&mut self, fencing_token: u64) -> Result<&mut Claim> {
        let claim = self.claim.as_mut().filter(|_| self.fencing_token == fencing_token);
        claim.ok_or_else(|| EngineError::new(ErrorCode::LeaseLost, "Another worker has the session"))
    }

    /// Lets go of it, into `Idle`, `Suspended` or `Failed`. One that is closed completes instead.
    pub fn release(&mut self, state: RouteState, now: u64) {
        self.claim = None;
        self.questions.clear();
        self.session.state =
            if self.is_closed && state != RouteState::Suspended { RouteState::Completed } else { state };
        self.claimable_at = (state == RouteState::Suspended).then_some(now);
        if self.session.state == RouteState::Completed {
            self.publish(ServerEventBody::Closed {}, now);
        }
    }

    /// Publishes a session's event, and follows what it says of turns and approvals. `last_message` is that of
    /// the history, when the event ends a turn or replaces it.
    pub fn relay(&mut self, event: SessionStreamEvent, last_message: Option<MessageId>, now: u64) {
        let mut asked = None;
        let settles = event.event.ends_turn() || matches!(event.event, AgentEvent::SessionReloaded { .. });
        match &event.event {
            AgentEvent::TurnStarted { .. } => self.session.request_id = event.turn_id.clone(),
            AgentEvent::PermissionRequested { permission_request_id, id, name, args } => {
                asked = Some(ApprovalRequest {
                    permission_request_id: permission_request_id.clone(),
                    id: id.clone(),
                    name: name.clone(),
                    args: args.clone(),
                });
            }
            AgentEvent::PermissionDecided { permission_request_id: Some(decided), .. } => {
                self.questions.retain(|question| question.request.permission_request_id != *decided);
            }
            _ => {}
        }
        let ends_turn = event.event.ends_turn();
        self.publish(
            ServerEventBody::Stream(
                SessionStreamEvent { seq: self.head + 1, ..event.for_remote_clients() }.into(),
            ),
            now,
        );
        if let Some(request) = asked {
            self.questions.push(Question {
                request: request.clone(),
                subject: self.speaker.clone(),
                answer: None,
            });
            self.publish(ServerEventBody::PermissionRequested(request), now);
        }
        if ends_turn {
            (self.session.request_id, self.recoveries) = (None, 0);
            self.questions.clear();
        }
        if settles {
            self.settled =
                Settled { cursor: self.head, message: last_message.or(self.settled.message.take()) };
        }
        self.session.state =
            if self.questions.is_empty() { RouteState::Running } else { RouteState::WaitingApproval };
    }

    /// How much of `history` the events up to the settled cursor tell of.
    pub fn settled_length(&self, history: &[ConversationMessage]) -> usize {
        let Some(settled) = &self.settled.message else { return 0 };
        // One that has been summarised away lies in a turn so long that it is better shown twice than not at all.
        let after = history
            .iter()
            .rposition(|message| message.id.as_ref() == Some(settled))
            .map_or(history.len(), |last| last + 1);
        after + history[after..].iter().take_while(|message| message.role == Role::Tool).count()
    }

    /// What users have said that is not yet in `history`.
    pub fn unheard(
        &self,
        history: &[ConversationMessage],
        pending: &[PendingInput],
    ) -> Vec<ConversationMessage> {
        let is_journalled = |id: &InputId| {
            let heard = history.iter().filter_map(|message| message.correlation.as_ref()?.input_id.as_ref());
            heard.chain(pending.iter().map(|input| &input.input_id)).any(|known| known == id)
        };
        let posted =
            self.inbox.iter().filter(|letter| !is_journalled(&letter.id)).filter_map(|letter| match &letter
                .post
            {
                Post::Input { content, .. } => Some(content),
                Post::Abort { .. } => None,
            });
        pending
            .iter()
            .map(|input| &input.content)
            .chain(posted)
            .map(|content| ModelMessage::of(Role::User, content.0.clone()).into())
            .collect()
    }

    /// A tenth at a time, so that most transactions delete nothing.
    pub(super) fn forget_old_events(&mut self, kept: u64) {
        if self.head - self.forgotten > kept + kept / 10 {
            self.forgotten = self.head - kept;
        }
    }

    fn publish(&mut self, body: ServerEventBody, now: u64) {
        self.head += 1;
        let (session_id, sequence) = (self.session.session_id.clone(), self.head);
        let mut event = AgentServerEvent {
            protocol_version: PROTOCOL_VERSION,
            event_id: EventId::new(&format!("{session_id}.{sequence}"))
                .expect("session ids are the server's own"),
            sequence,
            session_id: session_id.clone(),
            request_id: self.session.request_id.clone(),
            occurred_at: now,
            body,
        };
        let mut stored = StoredEvent::from(&event);
        if stored.json.len() > LARGEST_EVENT_BYTES {
            event.body = ServerEventBody::Stream(
                SessionStreamEvent::new(AgentEvent::EventsDropped { count: 1 }, session_id, sequence, now)
                    .into(),
            );
            stored = StoredEvent::from(&event);
        }
        self.unsaved.push(stored);
    }
}
