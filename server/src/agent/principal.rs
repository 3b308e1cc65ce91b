//! Who is calling, and what they may do. It never comes from a command.

use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use tavern_engine::{
    permission::Capabilities,
    remote::{AgentError, AgentErrorCode},
    tool::BoxError,
};
use tavern_kit::portable::BoxFuture;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Principal {
    /// All of a tenant's subjects see all of its sessions. Give each user a tenant to keep them apart.
    pub tenant_id: String,
    /// Only the subject whose input a turn is answering can approve its calls.
    pub subject: String,
    pub scopes: Vec<Scope>,
    /// In Unix milliseconds. Event streams end then too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<u64>,
    /// The aliases that it may use. By default, all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub models: Option<Vec<String>>,
    /// For token mode, in place of the gateway's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Capabilities>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    #[serde(rename = "session:create")]
    CreateSessions,
    #[serde(rename = "session:read")]
    ReadSessions,
    #[serde(rename = "session:write")]
    WriteSessions,
    #[serde(rename = "permission:resolve")]
    ResolvePermissions,
    /// The four above, and answering other subjects' approvals.
    #[serde(rename = "session:admin")]
    Admin,
    /// Token mode.
    #[serde(rename = "model:call")]
    CallModels,
    /// For any tenant, so it is a backend's alone.
    #[serde(rename = "token:mint")]
    MintTokens,
}

/// Says who sent a request, or `None` for a stranger. Any async closure of this shape is one.
pub trait Authenticator: Send + Sync + 'static {
    fn authenticate(&self, request: Parts) -> BoxFuture<'_, Result<Option<Principal>, BoxError>>;
}

impl<Check, Work> Authenticator for Check
where
    Check: Fn(Parts) -> Work + Send + Sync + 'static,
    Work: Future<Output = Result<Option<Principal>, BoxError>> + Send + 'static,
{
    fn authenticate(&self, request: Parts) -> BoxFuture<'_, Result<Option<Principal>, BoxError>> {
        Box::pin(self(request))
    }
}

impl Principal {
    pub fn new(
        tenant_id: impl Into<String>,
        subject: impl Into<String>,
        scopes: impl Into<Vec<Scope>>,
    ) -> Self {
        Self {
            tenant_id: tenant_id.into(),
            subject: subject.into(),
            scopes: scopes.into(),
            ..Self::default()
        }
    }

    pub(crate) fn owner() -> Self {
        Self::new("default", "owner", [Scope::Admin, Scope::CallModels, Scope::MintTokens])
    }

    pub(super) fn has(&self, scope: Scope) -> bool {
        let is_of_sessions = !matches!(scope, Scope::CallModels | Scope::MintTokens);
        self.scopes.contains(&scope) || (is_of_sessions && self.scopes.contains(&Scope::Admin))
    }

    pub(super) fn require(&self, scope: Scope) -> Result<(), AgentError> {
        let refusal = || {
            AgentError::new(
                AgentErrorCode::Forbidden,
                format!("This needs the scope {}", serde_json::json!(scope)),
            )
        };
        self.has(scope).then_some(()).ok_or_else(refusal)
    }

    pub(super) fn may_use(&self, alias: &str) -> bool {
        self.models.as_ref().is_none_or(|allowed| allowed.iter().any(|own| own == alias))
    }

    pub(super) fn require_model(&self, alias: &str) -> Result<(), AgentError> {
        let refusal = || {
            AgentError::new(
                AgentErrorCode::Forbidden,
                format!("These credentials may not use the model {alias:?}"),
            )
        };
        self.may_use(alias).then_some(()).ok_or_else(refusal)
    }
}
