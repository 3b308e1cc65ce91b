use std::fmt;

use serde::{Deserialize, Deserializer};
use tavern_kit::{
    Json,
    portable::{BoxFuture, MaybeSend, MaybeSync},
};

use crate::tool::{BoxError, CancellationToken, Invocation};

/// A person's answer.
///
/// From JSON, `"allow"` and `{approved: true, args?}` allow. Anything else denies, with its `reason` if any.
#[derive(Clone, Debug, PartialEq)]
pub enum Approval {
    Allow,
    /// Run it with these arguments instead. They are checked, and the rules can still deny them.
    AllowWith(Json),
    Deny {
        reason: Option<String>,
    },
}

/// Puts a call before a person. Async closures of this shape are approvers.
pub trait Approver: MaybeSend + MaybeSync + 'static {
    /// `cancel` fires when the answer is no longer wanted. A failure denies the call.
    fn ask(&self, call: Invocation, cancel: CancellationToken) -> BoxFuture<'_, Result<Approval, BoxError>>;
}

impl<F, Work> Approver for F
where
    F: Fn(Invocation, CancellationToken) -> Work + MaybeSend + MaybeSync + 'static,
    Work: Future<Output = Result<Approval, BoxError>> + MaybeSend + 'static,
{
    fn ask(&self, call: Invocation, cancel: CancellationToken) -> BoxFuture<'_, Result<Approval, BoxError>> {
        Box::pin(self(call, cancel))
    }
}

impl fmt::Debug for dyn Approver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Approver")
    }
}

impl From<bool> for Approval {
    fn from(is_approved: bool) -> Self {
        if is_approved { Self::Allow } else { Self::Deny { reason: None } }
    }
}

impl From<Json> for Approval {
    fn from(answer: Json) -> Self {
        match &answer["args"] {
            _ if answer != "allow" && answer["approved"] != true => {
                Self::Deny { reason: answer["reason"].as_str().map(Into::into) }
            }
            Json::Null => Self::Allow,
            arguments => Self::AllowWith(arguments.clone()),
        }
    }
}

impl<'de> Deserialize<'de> for Approval {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(Self::from)
    }
}
