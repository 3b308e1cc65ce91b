//! Ids. Each kind is a type of its own, so that one cannot be passed for another.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{EngineError, Platform, Result};

const LONGEST: usize = 200;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(Arc<str>);

        impl $name {
            /// Takes 1 to 200 bytes of text without control characters.
            pub fn new(raw: &str) -> Result<Self> {
                checked(stringify!($name), raw).map(Self)
            }

            /// A new id, which sorts after those made before it.
            pub fn generate(platform: &Platform) -> Self {
                Self(platform.unique($prefix).into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = EngineError;

            fn try_from(raw: String) -> Result<Self> {
                Self::new(&raw)
            }
        }

        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

ids! {
    SessionId = "ses";
    MessageId = "msg";
    /// A tool call, as the model named it. It is unique only within one reply.
    ToolUseId = "call";
    /// One start of a tool call.
    ToolAttemptId = "try";
    /// Makes a write safe to repeat.
    CommandId = "cmd";
    EventId = "evt";
    /// A turn.
    RequestId = "req";
    InputId = "inp";
    PermissionRequestId = "ask";
    WorkerId = "wrk";
    /// The owner of a lease, which is new for each turn.
    ExecutionLeaseId = "lse";
    /// A run.
    ExecutionId = "run";
    ExecutionCheckpointId = "chk";
    CompactionId = "cmp";
    ArtifactId = "art";
}

/// A position in a session's journal. The first event is 1, so 0 is the head of an empty journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EventSequence(pub u64);

impl EventSequence {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

fn checked(kind: &str, raw: &str) -> Result<Arc<str>> {
    if raw.is_empty() || raw.len() > LONGEST || raw.contains(char::is_control) {
        let message = format!("A {kind} must be 1 to {LONGEST} bytes of text without control characters");
        return Err(EngineError::invalid_options(message));
    }
    Ok(raw.into())
}
