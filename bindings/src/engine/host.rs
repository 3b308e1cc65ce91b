//! The application's code: tools, approvals and tokens. Its coroutine or task is cancelled once nobody waits for it.

use std::sync::Arc;

use async_trait::async_trait;
use kit::{Json, JsonObject, foreign::Result};
use serde::Deserialize;
use tavern_engine::{
    EngineError, ErrorCode,
    permission::{Approval, Approver},
    provider::Token,
    tool::{Tool, ToolDefinition},
};

use super::{Coded, mirrored};

#[derive(uniffi::Record)]
pub struct AgentTool {
    /// At most 64 letters, digits, `_` and `-`.
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments, which is both shown to the model and enforced.
    pub schema: JsonObject,
    /// It changes nothing, so it runs unasked, in parallel, and again after a crash.
    #[uniffi(default)]
    pub read_only: bool,
    #[uniffi(default = 120_000)]
    pub timeout_ms: u64,
    pub handler: Arc<dyn AgentToolHandler>,
}

/// What is approved is exactly what runs.
#[derive(uniffi::Record, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentToolCall {
    pub permission_request_id: String,
    pub id: String,
    pub name: String,
    pub args: Json,
}

#[uniffi::export(with_foreign)]
#[async_trait]
pub trait AgentToolHandler: Send + Sync {
    /// Gives what the model is told. So does an exception, as a failure.
    async fn execute(&self, args: JsonObject) -> Result<String>;
}

#[uniffi::export(with_foreign)]
#[async_trait]
pub trait AgentApprover: Send + Sync {
    /// An exception denies the call.
    async fn approve(&self, call: AgentToolCall) -> Result<bool>;
}

#[uniffi::export(with_foreign)]
#[async_trait]
pub trait AgentTokenProvider: Send + Sync {
    /// Asked before every request. `rejected` means that the last token was refused.
    async fn token(&self, rejected: bool) -> Result<String>;
}

pub(super) fn tool(
    AgentTool { name, description, schema, read_only, timeout_ms, handler }: AgentTool,
) -> kit::Result<Tool> {
    let define = if read_only { ToolDefinition::readonly } else { ToolDefinition::new };
    let execute = move |args, _| {
        let handler = handler.clone();
        async move { Ok(handler.execute(args).await?) }
    };
    Tool::define(ToolDefinition { timeout_ms, ..define(name, description, schema.into()) }, execute).coded()
}

pub(super) fn approver(approver: Arc<dyn AgentApprover>) -> Arc<dyn Approver> {
    Arc::new(move |call, _| {
        let approver = approver.clone();
        async move { Ok(Approval::from(approver.approve(mirrored(call)?).await?)) }
    })
}

pub(super) fn token(provider: Arc<dyn AgentTokenProvider>) -> Token {
    Token::from_provider(move |rejected| {
        let provider = provider.clone();
        async move {
            provider
                .token(rejected)
                .await
                .map_err(|cause| EngineError::new(ErrorCode::HostFailed, cause.to_string()))
        }
    })
}
