//! What a command does to a session's route.

use tavern_engine::{
    id::InputId,
    remote::{Action, AgentError, AgentErrorCode, RouteState},
};

use super::{Principal, Scope, admission::busy};
use crate::runtime::{Letter, Post, Route, Settled};

const MOST_LETTERS: usize = 64;

pub(super) struct Order {
    pub principal: Principal,
    pub letter_id: InputId,
    pub now: u64,
    /// Whether the tenant may have one more active session.
    pub has_room: bool,
}

impl Order {
    pub fn apply(self, action: Action, route: &mut Route) -> Result<(), AgentError> {
        match action {
            Action::SubmitInput { input, priority, expected_request_id, .. } => {
                input.check().map_err(|cause| AgentError::invalid(cause.message))?;
                self.require_model(route)?;
                if route.is_closed {
                    return Err(conflict("The session is closed. Resume it first"));
                }
                if expected_request_id.is_some() && expected_request_id != route.session.request_id {
                    return Err(conflict("That turn is not the one that is running"));
                }
                self.queue(route)?;
                self.post(Post::Input { content: input, priority, expected_request_id }, route)
            }
            Action::AbortRequest { .. } if route.claimable_at.is_none() => Ok(()),
            Action::AbortRequest { request_id, .. } => self.post(Post::Abort { request_id }, route),
            Action::CloseSession { .. } => {
                // A session that has a worker, or waits for one, is completed by that worker.
                if !std::mem::replace(&mut route.is_closed, true) && route.claimable_at.is_none() {
                    route.release(RouteState::Idle, self.now);
                }
                Ok(())
            }
            Action::ResumeSession { .. } => self.resume(route),
            Action::ResolvePermission { permission_request_id, approved, reason, scope, .. } => {
                let open = route.questions.iter_mut().find(|question| {
                    let is_theirs =
                        question.subject == self.principal.subject || self.principal.has(Scope::Admin);
                    question.request.permission_request_id == permission_request_id
                        && question.answer.is_none()
                        && is_theirs
                });
                let missing = || {
                    AgentError::new(
                        AgentErrorCode::PermissionNotFound,
                        "No such approval is waiting for this subject",
                    )
                };
                open.ok_or_else(missing)?.answer = Some((approved, reason, scope));
                Ok(())
            }
            _ => Err(AgentError::invalid("This command changes no session")),
        }
    }

    fn resume(&self, route: &mut Route) -> Result<(), AgentError> {
        self.require_model(route)?;
        route.is_closed = false;
        if route.session.state == RouteState::Completed {
            // A reader must not start before the event that closed it.
            (route.session.state, route.settled) =
                (RouteState::Idle, Settled { cursor: route.head, ..route.settled.clone() });
        }
        if route.session.state == RouteState::Failed || !route.inbox.is_empty() {
            self.queue(route)
        } else {
            Ok(())
        }
    }

    fn require_model(&self, route: &Route) -> Result<(), AgentError> {
        self.principal.require_model(route.session.model.as_deref().unwrap_or("main"))
    }

    fn queue(&self, route: &mut Route) -> Result<(), AgentError> {
        if route.claimable_at.is_none() && !self.has_room {
            return Err(busy("This tenant has too many active sessions"));
        }
        route.queue(self.now);
        Ok(())
    }

    fn post(self, post: Post, route: &mut Route) -> Result<(), AgentError> {
        if route.inbox.len() >= MOST_LETTERS {
            return Err(busy("This session has too much input waiting"));
        }
        route.inbox.push(Letter { id: self.letter_id, subject: self.principal.subject, post });
        Ok(())
    }
}

fn conflict(message: &str) -> AgentError {
    AgentError::new(AgentErrorCode::SessionConflict, message)
}
