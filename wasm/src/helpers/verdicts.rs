//! The rules over single values.

use tavern_kit::{
    ErrorKind,
    api::ApiUsage,
    helpers::rules::{
        errors, floor_steps, project_events,
        respond_stream::{self, ToolEvent},
        timeline, tools, variables,
    },
};
use wasm_bindgen::prelude::*;

use super::packed;

/// The input, output and total counts.
#[wasm_bindgen(js_name = countTokens)]
pub fn count_tokens(
    prompt: Option<f64>,
    completion: Option<f64>,
    input: Option<f64>,
    output: Option<f64>,
    total: Option<f64>,
) -> Vec<f64> {
    let [prompt_tokens, completion_tokens, input_tokens, output_tokens, total_tokens] =
        [prompt, completion, input, output, total].map(whole);
    let usage = ApiUsage { prompt_tokens, completion_tokens, input_tokens, output_tokens, total_tokens };
    vec![usage.input() as f64, usage.output() as f64, usage.total() as f64]
}

/// The kind, then `retryable` or `final`, then the message, with a space after each of the first two.
#[wasm_bindgen(js_name = describeError)]
pub fn describe_error(kind: &str, message: &str, code: Option<String>, status: Option<f64>) -> String {
    let kind = match kind {
        "api" => ErrorKind::Api,
        "network" | "timeout" => ErrorKind::Network,
        "invalidInput" => ErrorKind::InvalidInput,
        // The one kind that says nothing of a cause.
        _ => ErrorKind::Cancelled,
    };
    let state = errors::describe(kind, message, code.as_deref(), whole(status));
    [state.kind.as_str(), if state.retryable { " retryable " } else { " final " }, &state.message].concat()
}

#[wasm_bindgen(js_name = sourceOfOnePage)]
pub fn source_of_one_page(has_active_page: bool, has_active_pages: bool) -> u8 {
    timeline::source_of_one_page(has_active_page, has_active_pages) as u8
}

#[wasm_bindgen(js_name = sourceOfAllPages)]
pub fn source_of_all_pages(has_active_page: bool, has_active_pages: bool) -> u8 {
    timeline::source_of_all_pages(has_active_page, has_active_pages) as u8
}

#[wasm_bindgen(js_name = isShownRole)]
pub fn is_shown_role(role: &str) -> bool {
    timeline::shown_role(role).is_some()
}

#[wasm_bindgen(js_name = shownFormat)]
pub fn shown_format(content_format: &str) -> String {
    timeline::shown_format(content_format).as_str().into()
}

#[wasm_bindgen(js_name = nextStatus)]
pub fn next_status(status: &str, event: &str, run_status: &str) -> Option<String> {
    respond_stream::next_status(status, event, run_status).map(|status| status.as_str().into())
}

#[wasm_bindgen(js_name = unexplainedFailure)]
pub fn unexplained_failure() -> String {
    respond_stream::UNEXPLAINED_FAILURE.into()
}

/// The event's execution, tool name, phase and replay safety, and then the earlier codes. It gives the
/// warning's code, a space and its message.
#[wasm_bindgen(js_name = newWarning)]
pub fn new_warning(texts: &str, lengths: &[u32], message: Option<String>) -> Option<String> {
    let texts = packed::texts(texts, lengths);
    let (&[execution_id, tool_name, phase, replay_safety], earlier_codes) = texts.split_first_chunk()?;
    let event = ToolEvent { execution_id, tool_name, phase, replay_safety, message: message.as_deref() };
    let warning = respond_stream::new_warning(&event, earlier_codes)?;
    Some([&warning.code, " ", &warning.message].concat())
}

#[wasm_bindgen(js_name = isTerminalPhase)]
pub fn is_terminal_phase(phase: &str) -> bool {
    tools::is_terminal(phase)
}

#[wasm_bindgen(js_name = isAnswerRole)]
pub fn is_answer_role(role: &str) -> bool {
    floor_steps::is_answer_role(role)
}

#[wasm_bindgen(js_name = isHarmless)]
pub fn is_harmless(side_effect_level: &str) -> bool {
    floor_steps::is_harmless(side_effect_level)
}

#[wasm_bindgen(js_name = hasWritten)]
pub fn has_written(side_effect_level: &str) -> bool {
    floor_steps::has_written(side_effect_level)
}

#[wasm_bindgen(js_name = latestTime)]
pub fn latest_time(created_at: f64) -> f64 {
    variables::latest_time(created_at)
}

/// It gives JSON.
#[wasm_bindgen(js_name = projectEventFields)]
pub fn project_event_fields() -> String {
    serde_json::to_string(project_events::FIELDS).unwrap_or_default()
}

#[wasm_bindgen(js_name = advanceCursor)]
pub fn advance_cursor(previous: Option<f64>, sequence: Option<f64>) -> Option<f64> {
    project_events::advance_cursor(whole(previous), whole(sequence)).map(|cursor| cursor as f64)
}

fn whole(number: Option<f64>) -> Option<i64> {
    number.map(|number| number as i64)
}
