//! Shows turns as plain text.

use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
};

use serde::Deserialize;

use super::{ConversationHost, Listener, TurnResult};
use crate::{
    event::{AgentEvent, SessionStreamEvent},
    journal::TurnOutcome,
    platform::lock,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextMode {
    Off,
    Status,
    Verbose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct TextHostOptions {
    /// The reply as it streams, and a line for each tool call. `status` by default.
    pub activity: TextMode,
    /// `off` by default.
    pub trace: TextMode,
    /// `status` by default.
    pub compaction: TextMode,
}

impl Default for TextHostOptions {
    fn default() -> Self {
        Self { activity: TextMode::Status, trace: TextMode::Off, compaction: TextMode::Status }
    }
}

#[derive(Clone)]
pub struct TextHost(Arc<Mutex<Page>>);

struct Page {
    options: TextHostOptions,
    output: Box<dyn Write + Send>,
    is_in_line: bool,
    /// The reply has been shown, so the result need not repeat it.
    has_streamed: bool,
}

impl TextHost {
    pub fn new(options: TextHostOptions, output: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Page {
            options,
            output: Box::new(output),
            is_in_line: false,
            has_streamed: false,
        })))
    }

    pub fn stdout() -> Self {
        Self::new(TextHostOptions::default(), io::stdout())
    }

    pub fn host(&self) -> ConversationHost {
        let listener = |show: fn(&mut Page, &SessionStreamEvent)| -> Option<Listener> {
            let page = self.0.clone();
            Some(Arc::new(move |event| show(&mut lock(&page), event)))
        };
        let (on_activity, on_compaction, on_trace) =
            (listener(Page::activity), listener(Page::compaction), listener(Page::trace));
        ConversationHost { on_activity, on_compaction, on_trace, approver: None }
    }

    pub fn render_turn_result(&self, result: &TurnResult) {
        let page = &mut *lock(&self.0);
        if !std::mem::take(&mut page.has_streamed) || result.failure.is_some() {
            page.line(&result.summary);
        }
        let outcome = match result.outcome {
            TurnOutcome::Done => "done",
            TurnOutcome::MaxSteps => "stopped at the limit of steps",
            TurnOutcome::BudgetExceeded => "stopped at the token budget",
            TurnOutcome::Interrupted => "interrupted",
            TurnOutcome::Error => "failed",
        };
        page.line(&format!("[turn] {outcome}"));
        result
            .artifacts
            .iter()
            .for_each(|artifact| page.line(&format!("[artifact] {} {}", artifact.id, artifact.name)));
    }
}

impl Page {
    fn activity(&mut self, event: &SessionStreamEvent) {
        let is_verbose = self.options.activity == TextMode::Verbose;
        match &event.event {
            _ if self.options.activity == TextMode::Off => {}
            AgentEvent::TurnStarted { .. } => self.has_streamed = false,
            AgentEvent::TextDelta { text } => {
                self.has_streamed = true;
                self.write(text);
            }
            AgentEvent::ThinkingDelta { text } if is_verbose => self.write(text),
            AgentEvent::BlockEnd { .. } if self.is_in_line => self.write("\n"),
            AgentEvent::ToolStarted { name, args, .. } if is_verbose => {
                self.line(&format!("[tool] {name} {args}"))
            }
            AgentEvent::ToolStarted { name, .. } => self.line(&format!("[tool] {name}")),
            AgentEvent::ToolCompleted { name, duration_ms, .. } if is_verbose => {
                self.line(&format!("[tool] {name} took {duration_ms} ms"))
            }
            AgentEvent::ToolFailed { name, error_message, .. } => {
                self.line(&format!("[tool] {name} failed: {error_message}"))
            }
            AgentEvent::TurnError { scope, message, recoverable: true, .. } if scope != "compaction" => {
                self.line(&format!("[{scope}] {message}"))
            }
            _ => {}
        }
    }

    fn compaction(&mut self, event: &SessionStreamEvent) {
        match (&event.event, self.options.compaction) {
            (_, TextMode::Off) => {}
            (AgentEvent::SessionCompacted { tokens_before, tokens_after, .. }, TextMode::Verbose) => {
                self.line(&format!("[compaction] done, from about {tokens_before} tokens to {tokens_after}"));
            }
            (AgentEvent::SessionCompacted { .. }, _) => self.line("[compaction] done"),
            (AgentEvent::TurnError { message, .. }, _) => {
                self.line(&format!("[compaction] failed: {message}"))
            }
            _ => self.line("[compaction] summarising"),
        }
    }

    fn trace(&mut self, event: &SessionStreamEvent) {
        if self.options.trace > TextMode::Off {
            let json = serde_json::to_value(event).unwrap_or_default();
            let shown = json["type"].as_str().filter(|_| self.options.trace == TextMode::Status);
            self.line(&format!("[trace] {}", shown.map_or_else(|| json.to_string(), String::from)));
        }
    }

    fn line(&mut self, line: &str) {
        self.write(&format!("{}{line}\n", if self.is_in_line { "\n" } else { "" }));
    }

    /// A model's text must not steer the terminal, and a closed pipe must not fail the turn.
    fn write(&mut self, text: &str) {
        let text = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
        self.is_in_line = text.chars().next_back().map_or(self.is_in_line, |last| last != '\n');
        let _ = self.output.write_all(text.as_bytes()).and_then(|()| self.output.flush());
    }
}
