use crate::{
    ErrorKind,
    helpers::{
        UiErrorKind::{self, *},
        UiStateError,
    },
};

const RETRYABLE: bool = true;
const FINAL: bool = false;

pub fn describe(kind: ErrorKind, message: &str, code: Option<&str>, status: Option<i64>) -> UiStateError {
    let plain = |(kind, retryable), message: &str| UiStateError {
        kind,
        message: message.to_owned(),
        retryable,
        code: None,
        status: None,
    };
    match kind {
        ErrorKind::Api | ErrorKind::Decode | ErrorKind::Incomplete => {
            // An error inside a stream has status 200, so only its code says anything.
            let verdict = code.and_then(by_code).unwrap_or(by_status(status.unwrap_or_default()));
            UiStateError { code: code.map(Into::into), status, ..plain(verdict, message) }
        }
        ErrorKind::Network | ErrorKind::Timeout => {
            plain((Network, RETRYABLE), if message.is_empty() { "Network request failed" } else { message })
        }
        ErrorKind::InvalidInput => plain((Validation, FINAL), message),
        ErrorKind::Cancelled => plain((Unknown, FINAL), message),
    }
}

fn by_code(code: &str) -> Option<(UiErrorKind, bool)> {
    Some(match code {
        "generation_conflict"
        | "commit_conflict"
        | "preset_conflict"
        | "worldbook_conflict"
        | "regex_profile_conflict"
        | "tool_catalog_conflict"
        | "tool_replay_blocked"
        | "tool_replay_confirmation_required"
        | "session_state_replay_blocked"
        | "session_state_replay_confirmation_required"
        | "replay_confirmation_required" => (Conflict, RETRYABLE),
        "profile_conflict" | "profile_in_use" | "profile_inactive" | "instance_slot_disabled_required" => {
            (Conflict, FINAL)
        }
        "generation_queue_timeout"
        | "generation_timeout"
        | "commit_busy"
        | "resource_busy"
        | "mcp_call_uncertain_timeout"
        | "turn_commit_failed" => (Server, RETRYABLE),
        "generation_cancelled" => (Network, RETRYABLE),
        "binding_not_found" | "session_scope_not_found" => (NotFound, FINAL),
        _ => return None,
    })
}

fn by_status(status: i64) -> (UiErrorKind, bool) {
    match status {
        400 | 422 => (Validation, FINAL),
        401 => (Authentication, FINAL),
        403 => (Authorization, FINAL),
        404 => (NotFound, FINAL),
        409 => (Conflict, RETRYABLE),
        500.. => (Server, RETRYABLE),
        _ => (Unknown, FINAL),
    }
}
