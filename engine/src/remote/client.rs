use serde::de::DeserializeOwned;
use serde_json::json;
use tavern_kit::{CallOptions, Client, ClientBuilder, Json, RawRequest, RetryPolicy};

use super::{
    Action, AgentCommand, AgentCommandResult, AgentError, AgentErrorCode, ApprovalScope, InputReceipt,
    PROTOCOL_VERSION, RemoteSession, SessionList, SessionSnapshot, follower::Attempts,
};
use crate::{
    Platform,
    id::{CommandId, PermissionRequestId, SessionId},
    message::UserMessageContent,
};

const USUAL_ATTEMPTS: u32 = 10;

type Result<T> = std::result::Result<T, AgentError>;

/// The client of an agent server. It resends a command under the same id, so that it is done once.
#[derive(Clone)]
pub struct AgentClient {
    pub(super) http: Client,
    pub(super) platform: Platform,
    most_attempts: u32,
}

impl AgentClient {
    /// `http` has the server's address and the credentials, as for any other client.
    pub fn new(http: ClientBuilder) -> Result<Self> {
        Self::on(Platform::shared().map_err(|cause| AgentError::invalid(cause.message))?, http)
    }

    pub fn on(platform: Platform, http: ClientBuilder) -> Result<Self> {
        // Here a write is as safe to resend as a read, which the pipeline cannot know.
        let http =
            platform.equip(http).retry(RetryPolicy { max_retries: Some(0), ..Default::default() }).build()?;
        Ok(Self { http, platform, most_attempts: USUAL_ATTEMPTS })
    }

    /// For a command: 10 by default, which takes about half a minute.
    pub fn with_attempts(self, most_attempts: u32) -> Self {
        Self { most_attempts, ..self }
    }

    /// Any command. Give an id of your own to be able to repeat it after your process has died.
    pub async fn execute(&self, action: Action, command_id: Option<CommandId>) -> Result<Json> {
        let command_id = command_id.unwrap_or_else(|| CommandId::generate(&self.platform));
        let command = json!(AgentCommand { protocol_version: PROTOCOL_VERSION, command_id, action });
        let mut attempts = Attempts::new(self.platform.clone(), self.most_attempts);
        loop {
            match self.post(&command).await {
                Err(error) => attempts.wait_after(error).await?,
                done => return done,
            }
        }
    }

    pub async fn create_session(&self, name: Option<String>) -> Result<RemoteSession> {
        self.ask(Action::CreateSession { name, model: None }).await
    }

    pub async fn read_session(&self, id: &SessionId) -> Result<SessionSnapshot> {
        self.ask(Action::ReadSession { session_id: id.clone() }).await
    }

    pub async fn list_sessions(&self, cursor: Option<SessionId>) -> Result<SessionList> {
        self.ask(Action::ListSessions { cursor, limit: None }).await
    }

    pub async fn resume_session(&self, id: &SessionId) -> Result<RemoteSession> {
        self.ask(Action::ResumeSession { session_id: id.clone() }).await
    }

    pub async fn fork_session(&self, id: &SessionId) -> Result<RemoteSession> {
        self.ask(Action::ForkSession { session_id: id.clone() }).await
    }

    pub async fn close_session(&self, id: &SessionId) -> Result<RemoteSession> {
        self.ask(Action::CloseSession { session_id: id.clone() }).await
    }

    /// Resolves once the input is stored.
    pub async fn send(&self, id: &SessionId, input: impl Into<UserMessageContent>) -> Result<InputReceipt> {
        self.ask(Action::SubmitInput {
            session_id: id.clone(),
            input: input.into(),
            priority: Default::default(),
            expected_request_id: None,
        })
        .await
    }

    pub async fn abort(&self, id: &SessionId) -> Result<RemoteSession> {
        self.ask(Action::AbortRequest { session_id: id.clone(), request_id: None }).await
    }

    pub async fn resolve_permission(
        &self,
        id: &SessionId,
        request: &PermissionRequestId,
        approved: bool,
    ) -> Result<RemoteSession> {
        let (session_id, permission_request_id) = (id.clone(), request.clone());
        self.ask(Action::ResolvePermission {
            session_id,
            permission_request_id,
            approved,
            reason: None,
            scope: ApprovalScope::Once,
        })
        .await
    }

    async fn ask<T: DeserializeOwned>(&self, action: Action) -> Result<T> {
        serde_json::from_value(self.execute(action, None).await?).map_err(unreadable)
    }

    async fn post(&self, command: &Json) -> Result<Json> {
        let answer =
            self.http.fetch(RawRequest::post("/v1/agent/commands", command), &CallOptions::default()).await?;
        let result: AgentCommandResult =
            serde_json::from_slice(&answer.or_error().await?.bytes().await?).map_err(unreadable)?;
        result.error.map_or(Ok(result.data.unwrap_or_default()), Err)
    }
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> AgentError {
    AgentError {
        retryable: false,
        ..AgentError::new(
            AgentErrorCode::Unreachable,
            format!("The answer is not an agent server's: {cause}"),
        )
    }
}
