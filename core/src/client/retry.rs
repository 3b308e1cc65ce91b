//! Whether to send a failed request again, and when.

use std::time::{Duration, SystemTime};

use super::RetryPolicy;
use crate::{Error, ErrorKind};

const PASSING_STATUSES: [u16; 7] = [408, 425, 429, 500, 502, 503, 504];

/// Waits that double up to a limit, with jitter so that clients do not return all at once.
pub struct Backoff {
    next_ms: u64,
    max_ms: u64,
    random: fastrand::Rng,
}

impl Backoff {
    /// `now` seeds the jitter.
    pub fn new(base_ms: u32, max_ms: u32, now: Duration) -> Self {
        Self {
            next_ms: base_ms.into(),
            max_ms: max_ms.into(),
            random: fastrand::Rng::with_seed(now.as_nanos() as u64),
        }
    }

    pub fn next_wait(&mut self) -> Duration {
        let ceiling = self.next_ms.min(self.max_ms);
        self.next_ms = ceiling * 2;
        Duration::from_millis(self.random.u64(ceiling / 2..=ceiling))
    }
}

pub(super) struct Retries<'a> {
    left: u32,
    pub backoff: Backoff,
    resend_statuses: &'a [u32],
    is_read: bool,
}

impl<'a> Retries<'a> {
    pub fn new(client: &'a RetryPolicy, call: Option<&'a RetryPolicy>, method: &str, now: Duration) -> Self {
        let setting = |field: fn(&RetryPolicy) -> Option<u32>, default| {
            call.and_then(field).or(field(client)).unwrap_or(default)
        };
        let statuses =
            call.and_then(|call| call.resend_statuses.as_deref()).or(client.resend_statuses.as_deref());
        let (base_ms, max_ms) =
            (setting(|policy| policy.base_delay_ms, 250), setting(|policy| policy.max_delay_ms, 30_000));
        Self {
            left: setting(|policy| policy.max_retries, 2),
            backoff: Backoff::new(base_ms, max_ms, now),
            resend_statuses: statuses.unwrap_or(&[429]),
            is_read: matches!(method, "GET" | "HEAD"),
        }
    }

    /// How long to wait before the next attempt, when there should be one.
    pub fn wait_after(&mut self, error: &Error) -> Option<Duration> {
        let worth_it = match (error.kind, error.status) {
            // A 429 that no wait cures.
            _ if error.code.as_deref() == Some("insufficient_quota") => false,
            (ErrorKind::Api, Some(status)) => {
                self.resend_statuses.contains(&status.into())
                    || (self.is_read && PASSING_STATUSES.contains(&status))
            }
            (ErrorKind::Network | ErrorKind::Timeout, _) => self.is_read || !error.may_have_run,
            _ => false,
        };
        let asked_ms = error.retry_after_ms.unwrap_or(0);
        self.left = self.left.checked_sub(1).filter(|_| worth_it && asked_ms <= self.backoff.max_ms)?;
        Some(self.backoff.next_wait().max(Duration::from_millis(asked_ms)))
    }
}

/// Reads `Retry-After`, which is a number of seconds or a date.
pub(super) fn retry_after_ms(header: &str, now: Duration) -> Option<u64> {
    let until = || httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok();
    match header.trim().parse::<u64>() {
        Ok(seconds) => Some(seconds.saturating_mul(1000)),
        Err(_) => Some(until()?.saturating_sub(now).as_millis() as u64),
    }
}
