//! A reply as an adapter gathers it, and the JSON reading that adapters share.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use tavern_kit::{Error, ErrorKind, Result, json_text, portable::MaybeSend};

use super::{ContentBlock, FinishReason, ModelEvent, ModelUsage, ToolCall};
use crate::id::ToolUseId;

#[derive(Default)]
pub(super) struct Reply {
    /// Not yet handed on.
    pub events: Vec<ModelEvent>,
    pub reason: Option<FinishReason>,
    pub usage: Option<ModelUsage>,
    /// The server has said that nothing follows.
    pub is_done: bool,
}

/// One provider's JSON. Every field is optional, and one of an unexpected type is passed over.
pub(super) trait Decoder: MaybeSend + 'static {
    /// Takes an event that is only more text, which nearly all are, without building a tree for it.
    fn read_plain_delta(&mut self, data: &[u8], reply: &mut Reply) -> Option<()>;

    fn read_event(&mut self, event: &Value, reply: &mut Reply) -> Result<()>;

    /// The answer of a server that does not stream. `None` if it is no reply.
    fn read_whole(&mut self, body: &Value, reply: &mut Reply) -> Option<Result<()>>;

    /// Releases any text that was held back, and gives the blocks that streaming did not.
    fn finish(&mut self, reply: &mut Reply) -> Vec<ContentBlock>;
}

impl Reply {
    /// A call from what was streamed for it. Empty arguments are `{}`, unless the token limit cut them off.
    pub fn tool_call(&self, id: &str, name: &str, arguments: &str) -> ToolCall {
        let args = match json_text::parse(arguments.as_bytes()) {
            Ok(Value::Null) => Some(json!({})),
            Ok(Value::String(encoded_twice)) => json_text::parse(encoded_twice.as_bytes()).ok(),
            Ok(args) => Some(args),
            Err(_) => {
                (arguments.trim().is_empty() && self.reason != Some(FinishReason::Length)).then(|| json!({}))
            }
        };
        let id = ToolUseId::new(id).unwrap_or_else(|_| made_up_id());
        let name = if name.is_empty() { "unnamed" } else { name };
        let malformed_args = args.is_none().then(|| arguments.into());
        ToolCall { malformed_args, ..ToolCall::new(id, name, args.unwrap_or_else(|| json!({}))) }
    }
}

fn made_up_id() -> ToolUseId {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    ToolUseId::new(&format!("call_{:04}", COUNT.fetch_add(1, Ordering::Relaxed))).expect("a legal id")
}

pub(super) fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// An error inside a stream. Gateways give the status that it would have had as its `code`.
pub(super) fn reported(error: &Value) -> Error {
    let error = error.get("error").unwrap_or(error);
    let message = text(error).or(text(&error["message"])).map_or_else(|| error.to_string(), String::from);
    let implied_status = if error["type"] == "rate_limit_error" { 429 } else { 200 };
    Error::new(ErrorKind::Api, message).with(|info| {
        info.status =
            Some(error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(implied_status));
        info.code = text(&error["code"]).map(String::from);
    })
}
