//! Settings for a client, and for one call. What a call leaves out, it takes from its client.

use std::{collections::HashMap, time::Duration};

use tavern_kit_macros::record;

use crate::{api::ClientDataCallerOwner, codec::MAX_DEPTH};

/// What any call takes beside its own arguments.
#[record]
pub struct CallOptions {
    /// Sent as `x-account-id`. It is only a hint: credentials decide the account.
    pub account_id: Option<String>,
    /// The application or plugin on whose behalf client data is used. Other calls do not send it.
    pub caller_owner: Option<ClientDataCallerOwner>,
    /// Laid over the client's headers.
    pub headers: Option<HashMap<String, String>>,
    pub timeouts: Option<Timeouts>,
    pub retry: Option<RetryPolicy>,
}

/// Time limits in milliseconds, where 0 means none. There is no limit on a call as a whole.
///
/// The server is silent while a turn queues or thinks, so by default a call that generates has only the limit
/// for connecting. A limit that you set holds for every call.
#[record]
pub struct Timeouts {
    /// For making a connection: 10 seconds by default. A `fetch` keeps its own.
    pub connect_ms: Option<u32>,
    /// From sending a request until its status arrives: 60 seconds by default.
    pub first_byte_ms: Option<u32>,
    /// Between two pieces of a body: 60 seconds by default.
    pub idle_ms: Option<u32>,
}

/// When a failed request is sent again. A read may be after any passing failure, and a write only when it
/// cannot have run: there was no connection, or the status was 429.
#[record]
pub struct RetryPolicy {
    /// 2 by default.
    pub max_retries: Option<u32>,
    /// The first wait, which then doubles, with jitter: 250 by default.
    pub base_delay_ms: Option<u32>,
    /// The longest wait: 30,000 by default. A call fails at once when `Retry-After` asks for more.
    pub max_delay_ms: Option<u32>,
    /// The statuses that, from this server, mean that a write has not run: only 429 by default.
    pub resend_statuses: Option<Vec<u32>>,
}

/// The most that the client will hold in memory.
#[record]
pub struct Limits {
    /// For one event of a stream: 16 MiB by default.
    pub max_event_bytes: Option<u32>,
    /// For a JSON body: 128 MiB by default. Downloads have no limit.
    pub max_body_bytes: Option<u32>,
    /// For the nesting of JSON: 128 levels by default.
    #[range(1..=512)]
    pub max_depth: Option<u32>,
}

/// The time limits in force for one call.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub connect: Option<Duration>,
    pub first_byte: Option<Duration>,
    pub idle: Option<Duration>,
}

impl Timeouts {
    pub(crate) fn resolve(&self, call: Option<&Self>, generates: bool) -> Patience {
        let limit = |field: fn(&Self) -> Option<u32>, default: u32| {
            let milliseconds = call.and_then(field).or(field(self)).unwrap_or(default);
            (milliseconds > 0).then(|| Duration::from_millis(milliseconds.into()))
        };
        let silence = if generates { 0 } else { 60_000 };
        Patience {
            connect: limit(|timeouts| timeouts.connect_ms, 10_000),
            first_byte: limit(|timeouts| timeouts.first_byte_ms, silence),
            idle: limit(|timeouts| timeouts.idle_ms, silence),
        }
    }
}

impl Limits {
    pub fn event_bytes(&self) -> usize {
        self.max_event_bytes.unwrap_or(16 << 20) as usize
    }

    pub fn body_bytes(&self) -> usize {
        self.max_body_bytes.unwrap_or(128 << 20) as usize
    }

    pub fn depth(&self) -> usize {
        (self.max_depth.unwrap_or(128) as usize).min(MAX_DEPTH)
    }
}
