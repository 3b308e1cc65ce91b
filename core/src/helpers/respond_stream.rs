//! A reply as it streams.

use std::collections::HashMap;

use tavern_kit_macros::{choice, record};

use super::{
    is_terminal_tool_phase,
    rules::respond_stream::{ToolEvent, UNEXPLAINED_FAILURE, new_warning, next_status},
};
use crate::api::{
    RespondResult, TavernRespondDonePayload, TavernRespondRunPayload, TavernRespondStreamEvent as Event,
    TavernRespondToolPayload,
};

#[choice]
pub enum RespondStreamStatus {
    Idle,
    Streaming,
    Done,
    Error,
}

/// A tool has finished, and retrying the turn would not be harmless.
#[record]
pub struct RespondStreamWarning {
    pub code: String,
    pub message: String,
    pub execution_id: Option<String>,
    pub tool_name: Option<String>,
}

#[record]
pub struct RespondStreamError {
    pub code: Option<String>,
    pub message: String,
}

/// All that the events of a turn have said so far.
#[record]
pub struct RespondStreamState {
    pub status: RespondStreamStatus,
    /// The reply so far. A `run` event with pending output replaces it.
    pub content: String,
    pub summaries: Vec<String>,
    pub branch_id: Option<String>,
    pub floor_id: Option<String>,
    pub floor_no: Option<i64>,
    /// The latest snapshot of the run.
    pub run: Option<Nullable<TavernRespondRunPayload>>,
    /// The tools that are running, by `executionId`.
    pub active_tools: HashMap<String, TavernRespondToolPayload>,
    pub tool_events: Vec<TavernRespondToolPayload>,
    pub warnings: Vec<RespondStreamWarning>,
    pub error: Option<RespondStreamError>,
    /// Set by the `done` event.
    pub result: Nullable<RespondResult>,
}

/// The state before the first event.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn create_initial_respond_stream_state() -> RespondStreamState {
    RespondStreamState { status: RespondStreamStatus::Idle, ..Default::default() }
}

/// The state after one more event.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn reduce_respond_stream(state: RespondStreamState, event: Event) -> RespondStreamState {
    let mut state = state;
    let (kind, run_status) = match &event {
        Event::Start(_) => ("start", ""),
        Event::Chunk(_) => ("chunk", ""),
        Event::Run(run) => ("run", run.status.as_str()),
        Event::Summary(_) => ("summary", ""),
        Event::Tool(_) => ("tool", ""),
        Event::Error(_) => ("error", ""),
        Event::Done(_) => ("done", ""),
        Event::Reasoning(_) | Event::StepNarration(_) => return state,
    };
    if let Some(status) = next_status(state.status.as_str(), kind, run_status) {
        state.status = status;
    }
    state.record(event);
    state
}

impl RespondStreamState {
    fn record(&mut self, event: Event) {
        match event {
            Event::Start(start) => {
                (self.branch_id, self.floor_id, self.floor_no) =
                    (start.branch_id, start.floor_id, start.floor_no);
            }
            Event::Chunk(piece) => self.content += &piece.chunk,
            Event::Run(run) => {
                if let Some(output) = &run.pending_output {
                    self.content.clone_from(&output.text);
                }
                self.floor_id = Some(run.floor_id.clone());
                self.run = Some(run);
            }
            Event::Summary(more) => self.summaries.extend(more.summaries),
            Event::Tool(tool) => self.record_tool(tool),
            Event::Error(error) => {
                let message = error.message.unwrap_or_else(|| UNEXPLAINED_FAILURE.into());
                self.error = Some(RespondStreamError { code: error.code, message });
            }
            Event::Done(done) => self.finish(done),
            Event::Reasoning(_) | Event::StepNarration(_) => {}
        }
    }

    fn record_tool(&mut self, tool: TavernRespondToolPayload) {
        let event = ToolEvent {
            execution_id: &tool.execution_id,
            tool_name: &tool.tool_name,
            phase: tool.phase.as_str(),
            replay_safety: tool.replay_safety.as_str(),
            message: tool.message.as_deref(),
        };
        let earlier =
            self.warnings.iter().filter(|warning| warning.execution_id.as_ref() == Some(&tool.execution_id));
        let warning = new_warning(&event, &earlier.map(|warning| &*warning.code).collect::<Vec<_>>());
        self.warnings.extend(warning);
        if is_terminal_tool_phase(&tool.phase) {
            self.active_tools.remove(&tool.execution_id);
        } else {
            self.active_tools.insert(tool.execution_id.clone(), tool.clone());
        }
        self.tool_events.push(tool);
    }

    /// What the last event leaves out is taken from what came before it.
    fn finish(&mut self, done: TavernRespondDonePayload) {
        if let Some(text) = done.generated_text {
            self.content = text;
        }
        if !done.summaries.is_empty() {
            self.summaries = done.summaries;
        }
        self.branch_id = done.branch_id.or(self.branch_id.take());
        (self.floor_id, self.floor_no) = (Some(done.floor_id.clone()), Some(done.floor_no));
        self.result = Some(RespondResult {
            branch_id: self.branch_id.clone(),
            final_state: done.final_state,
            floor_id: done.floor_id,
            floor_no: done.floor_no,
            generated_text: self.content.clone(),
            input_tokens: done.total_usage.input(),
            output_tokens: done.total_usage.output(),
            total_tokens: done.total_usage.total(),
            memory: done.memory,
            prompt_snapshot: done.prompt_snapshot,
            runtime_trace: done.runtime_trace,
            summaries: self.summaries.clone(),
            total_usage: done.total_usage,
        });
    }
}
