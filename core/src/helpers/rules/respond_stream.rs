use super::tools::is_terminal;
use crate::helpers::{
    RespondStreamStatus::{self, *},
    RespondStreamWarning,
};

/// The message of an `error` event that has none.
pub const UNEXPLAINED_FAILURE: &str = "Stream request failed";

/// The status that an event moves a reply to, if it moves it. Only a `run` event has a `run_status`.
pub fn next_status(status: &str, event: &str, run_status: &str) -> Option<RespondStreamStatus> {
    match (status, event, run_status) {
        (_, "start", _) | ("idle", "chunk" | "tool", _) | ("idle", "run", "running") => Some(Streaming),
        (_, "error", _) => Some(Error),
        (_, "done", _) => Some(Done),
        _ => None,
    }
}

pub struct ToolEvent<'a> {
    pub execution_id: &'a str,
    pub tool_name: &'a str,
    pub phase: &'a str,
    pub replay_safety: &'a str,
    pub message: Option<&'a str>,
}

/// The warning that the event adds, given the codes of those that its execution already has.
pub fn new_warning(event: &ToolEvent<'_>, earlier_codes: &[&str]) -> Option<RespondStreamWarning> {
    let about_tool = |text: &str| ["Tool '", event.tool_name, "' ", text].concat();
    let (code, message) = match event.replay_safety {
        _ if !is_terminal(event.phase) => return None,
        "safe" => return None,
        "confirm_on_replay" => {
            ("tool_replay_confirmation_required", about_tool("requires confirmation before replay."))
        }
        "never_auto_replay" => ("tool_replay_blocked", about_tool("cannot be replayed automatically.")),
        _ => (
            "tool_execution_uncertain",
            event
                .message
                .map_or_else(|| about_tool("finished with an uncertain replay outcome."), Into::into),
        ),
    };
    (!earlier_codes.contains(&code)).then(|| RespondStreamWarning {
        code: code.into(),
        message,
        execution_id: Some(event.execution_id.into()),
        tool_name: Some(event.tool_name.into()),
    })
}
