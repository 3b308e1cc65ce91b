//! The commands. One that changes anything does so in the transaction that stores its receipt, so it is done
//! once or not at all.

use ring::digest::{SHA256, digest};
use serde_json::json;
use tavern_engine::{
    ErrorCode,
    id::{InputId, SessionId},
    journal::SessionState,
    model::Role,
    remote::{
        Action, AgentCommand, AgentError, AgentErrorCode, InputReceipt, PROTOCOL_VERSION, RemoteSession,
        RouteState, SessionSnapshot,
    },
    store::{CommitMeta, SessionStore, SessionSummary},
};
use tavern_kit::Json;

use super::{Principal, Refusal, Scope, Service, orders::Order};
use crate::runtime::{Receipt, Route, Settled, Transaction};

const USUAL_PAGE: u32 = 50;
const LONGEST_PAGE: u32 = 200;
const LONGEST_NAME_BYTES: usize = 1_000;

/// A command that may have come before.
struct Attempt {
    principal: Principal,
    command: AgentCommand,
}

impl Service {
    pub(super) async fn execute(&self, principal: Principal, command: AgentCommand) -> Result<Json, Refusal> {
        scopes_for(&command.action).iter().try_for_each(|scope| principal.require(*scope))?;
        let action = command.action.clone();
        let attempt = Attempt { principal, command };
        match action {
            Action::Initialize {} => {
                let Principal { tenant_id, subject, scopes, .. } = attempt.principal;
                Ok(
                    json!({ "protocolVersion": PROTOCOL_VERSION, "tenantId": tenant_id, "subject": subject, "scopes": scopes }),
                )
            }
            Action::ReadSession { session_id } => {
                Ok(json!(self.snapshot(&attempt.principal, &session_id).await?))
            }
            Action::ListSessions { cursor, limit } => match limit.unwrap_or(USUAL_PAGE) {
                limit @ 1..=LONGEST_PAGE => Ok(json!(
                    self.store.for_tenant(attempt.principal.tenant_id).sessions(cursor, limit).await?
                )),
                _ => Err(AgentError::invalid(format!("`limit` must be from 1 to {LONGEST_PAGE}")).into()),
            },
            Action::CreateSession { name, model } => {
                let session = self.new_session(&attempt.principal, name, model)?;
                self.create(attempt, session, Settled::default()).await
            }
            Action::ForkSession { session_id } => self.fork(attempt, &session_id).await,
            Action::ResumeSession { session_id }
            | Action::CloseSession { session_id }
            | Action::SubmitInput { session_id, .. }
            | Action::AbortRequest { session_id, .. }
            | Action::ResolvePermission { session_id, .. } => self.change(attempt, &session_id).await,
        }
    }

    async fn change(&self, attempt: Attempt, id: &SessionId) -> Result<Json, Refusal> {
        let (input_id, most_active) =
            (InputId::generate(&self.platform), self.admission.limits.active_sessions);
        self.once(attempt, id, move |transaction, Attempt { principal, command }| {
            let route = transaction.route.as_mut().filter(|route| route.tenant_id == principal.tenant_id);
            let route = route.ok_or_else(Refusal::no_session)?;
            let is_input = matches!(command.action, Action::SubmitInput { .. });
            let has_room = transaction.active_sessions < most_active;
            Order { principal, letter_id: input_id.clone(), now: transaction.now, has_room }
                .apply(command.action, route)?;
            Ok(if is_input { json!(InputReceipt { input_id }) } else { json!(route.session) })
        })
        .await
    }

    fn new_session(
        &self,
        principal: &Principal,
        name: Option<String>,
        model: Option<String>,
    ) -> Result<RemoteSession, AgentError> {
        if name.iter().chain(&model).any(|text| text.len() > LONGEST_NAME_BYTES) {
            return Err(AgentError::invalid(format!(
                "`name` and `model` may have at most {LONGEST_NAME_BYTES} bytes"
            )));
        }
        // The workers' default may not be among those allowed.
        let model = model.or_else(|| {
            principal.models.as_ref().map(|allowed| allowed.first().cloned().unwrap_or_default())
        });
        model.iter().try_for_each(|alias| principal.require_model(alias))?;
        let (session_id, created_at) = (SessionId::generate(&self.platform), self.platform.now_ms());
        Ok(RemoteSession { session_id, name, model, state: RouteState::Idle, request_id: None, created_at })
    }

    async fn create(
        &self,
        attempt: Attempt,
        session: RemoteSession,
        settled: Settled,
    ) -> Result<Json, Refusal> {
        self.once(attempt, &session.session_id.clone(), |transaction, Attempt { principal, .. }| {
            let created = json!(session);
            transaction.route =
                Some(Route { settled, ..Route::new(principal.tenant_id, principal.subject, session) });
            Ok(created)
        })
        .await
    }

    /// The history is copied first, so that no session is ever seen without it.
    async fn fork(&self, attempt: Attempt, source: &SessionId) -> Result<Json, Refusal> {
        let (route, SessionState { mut messages, .. }) = self.load(&attempt.principal, source).await?;
        messages.truncate(route.settled_length(&messages));
        let settled = Settled { cursor: 0, message: messages.last().and_then(|last| last.id.clone()) };
        let session = self.new_session(&attempt.principal, route.session.name, route.session.model)?;
        let (id, journals) = (session.session_id.clone(), self.store.sessions());
        journals.create(SessionSummary::new(id.clone(), session.created_at)).await?;
        journals
            .commit(
                id.clone(),
                messages,
                CommitMeta { session_id: id.clone(), rewritten: true, recovery: None },
            )
            .await?;
        let created = self.create(attempt, session, settled).await?;
        if created["sessionId"] != id.as_str() {
            journals.delete(id).await?;
        }
        Ok(created)
    }

    async fn snapshot(&self, principal: &Principal, id: &SessionId) -> Result<SessionSnapshot, Refusal> {
        let (route, SessionState { mut messages, projection, .. }) = self.load(principal, id).await?;
        let unheard = route.unheard(&messages, &projection.pending_inputs);
        // What the model has said in a running turn is told by its events, for as long as those are kept.
        let can_replay = route.settled.cursor >= route.forgotten;
        let running = messages.split_off(route.settled_length(&messages));
        messages.extend(
            running.into_iter().filter(|message| !can_replay || message.role == Role::User).chain(unheard),
        );
        let cursor = if can_replay { route.settled.cursor } else { route.head };
        let open_questions = route.questions.into_iter().filter(|question| question.answer.is_none());
        Ok(SessionSnapshot {
            session: route.session,
            messages,
            cursor,
            pending_approvals: open_questions.map(|it| it.request).collect(),
        })
    }

    /// The route comes first, so the journal is never the older of the two.
    async fn load(&self, principal: &Principal, id: &SessionId) -> Result<(Route, SessionState), Refusal> {
        let route =
            self.store.for_tenant(&principal.tenant_id).route(id).await?.ok_or_else(Refusal::no_session)?;
        match self.store.sessions().load(id).await {
            Err(error) if error.code == ErrorCode::SessionNotFound => Ok((route, SessionState::default())),
            state => Ok((route, state?)),
        }
    }

    async fn once(
        &self,
        attempt: Attempt,
        id: &SessionId,
        apply: impl FnOnce(&mut Transaction, Attempt) -> Result<Json, Refusal> + Send + 'static,
    ) -> Result<Json, Refusal> {
        let Attempt { principal, command } = &attempt;
        let digest = digest(&SHA256, json!([principal.subject, command.action]).to_string().as_bytes())
            .as_ref()
            .to_vec();
        let key = (principal.tenant_id.clone(), command.command_id.clone());
        // An error writes nothing, whether it is a refusal or the answer that was given before.
        let applied =
            self.store.transact(id, Some(key), move |transaction| match transaction.receipt.take() {
                Some(earlier) if earlier.digest == digest => Err(Ok(earlier.result)),
                Some(_) => Err(Err(AgentError::new(
                    AgentErrorCode::CommandConflict,
                    "This command id came before, with other content",
                )
                .into())),
                None => {
                    let result = apply(transaction, attempt).map_err(Err)?;
                    transaction.receipt = Some(Receipt { digest, result: result.clone() });
                    Ok(result)
                }
            });
        applied.await?.or_else(|unwritten| unwritten)
    }
}

fn scopes_for(action: &Action) -> &'static [Scope] {
    match action {
        Action::Initialize {} => &[],
        Action::CreateSession { .. } => &[Scope::CreateSessions],
        Action::ReadSession { .. } | Action::ListSessions { .. } => &[Scope::ReadSessions],
        Action::ForkSession { .. } => &[Scope::ReadSessions, Scope::CreateSessions],
        Action::ResumeSession { .. }
        | Action::CloseSession { .. }
        | Action::SubmitInput { .. }
        | Action::AbortRequest { .. } => &[Scope::WriteSessions],
        Action::ResolvePermission { .. } => &[Scope::ResolvePermissions],
    }
}
