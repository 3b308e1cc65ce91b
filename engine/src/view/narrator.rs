use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::{
    event::{AgentEvent, BlockKind, CompletionReason, Events, PermissionDecision},
    tool::text::{head, shortened},
};

const LONGEST_LINE: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verbosity {
    /// How turns end, and what goes wrong.
    Quiet,
    /// Also replies, tool calls, approvals, compaction and servers.
    #[default]
    Normal,
    /// Also thinking, arguments, results, progress and usage.
    Verbose,
}

/// Turns events into lines of a log. No text from a model or a tool can break a line or steer a terminal.
#[derive(Clone, Debug, Default)]
pub struct Narrator {
    verbosity: Verbosity,
    /// The start of the open block.
    block: String,
}

impl Narrator {
    pub fn new(verbosity: Verbosity) -> Self {
        Self { verbosity, block: String::new() }
    }

    pub fn line(&mut self, event: &AgentEvent) -> Option<String> {
        let (_, line) = self.describe(event).filter(|(needed, _)| *needed <= self.verbosity)?;
        Some(shortened(&line, LONGEST_LINE).replace(|c: char| c.is_control() || c.is_whitespace(), " "))
    }

    /// Narrates until the session ends or this is dropped. A panic in `on_line` costs only that line.
    pub async fn run(mut self, mut events: Events, mut on_line: impl FnMut(String)) {
        while let Some(batch) = events.next_batch().await {
            for line in batch.iter().filter_map(|heard| self.line(&heard.event)) {
                catch_unwind(AssertUnwindSafe(|| on_line(line))).ok();
            }
        }
    }

    fn describe(&mut self, event: &AgentEvent) -> Option<(Verbosity, String)> {
        use AgentEvent::*;
        use Verbosity::*;

        let is_verbose = self.verbosity == Verbose;
        let detail =
            |text: &dyn ToString| if is_verbose { format!(": {}", text.to_string()) } else { String::new() };
        Some(match event {
            TextDelta { text } | ThinkingDelta { text } => {
                if self.block.len() <= 4 * LONGEST_LINE {
                    self.block += head(text, LONGEST_LINE);
                }
                return None;
            }
            BlockStart { .. } => {
                self.block.clear();
                return None;
            }
            BlockEnd { kind: BlockKind::Text, .. } => (Normal, format!("Reply: {}", self.block.trim())),
            BlockEnd { kind: BlockKind::Thinking, .. } => {
                (Verbose, format!("Thinking: {}", self.block.trim()))
            }

            TurnStarted { model } => (Normal, format!("Turn started with {model}")),
            TurnCompleted { reason, steps, usage, .. } => {
                let ending = match reason {
                    CompletionReason::Done => "completed",
                    CompletionReason::MaxSteps => "reached its step limit",
                    CompletionReason::BudgetExceeded => "spent its budget",
                };
                (Quiet, format!("Turn {ending} (steps: {steps}, tokens: {})", usage.total_tokens))
            }
            TurnAborted => (Quiet, "Turn stopped".into()),
            TurnError { scope, code, message, recoverable } => (
                Quiet,
                format!(
                    "{} ({scope}, {code}): {message}",
                    if *recoverable { "Warning" } else { "Turn failed" }
                ),
            ),
            EventsDropped { count } => (Quiet, format!("{count} events were missed")),

            PermissionRequested { name, .. } => (Normal, format!("{name} waits for approval")),
            PermissionDecided {
                name,
                decision: PermissionDecision::Allow,
                decided_by,
                permission_request_id,
                ..
            } => {
                let was_asked = permission_request_id.is_some();
                (if was_asked { Normal } else { Verbose }, format!("{name} allowed ({decided_by})"))
            }
            ToolStarted { name, args, .. } => (Normal, format!("{name} started{}", detail(args))),
            ToolProgress { message, .. } => (Verbose, format!("Progress: {message}")),
            ToolCompleted { name, duration_ms, result_text, .. } => (
                Normal,
                format!("{name} completed in {duration_ms} ms{}", detail(&head(result_text, LONGEST_LINE))),
            ),
            ToolFailed { name, error_type, error_message, .. } => {
                (Quiet, format!("{name} failed ({error_type}): {error_message}"))
            }

            UsageUpdated { turn_tokens, session_tokens, .. } => {
                (Verbose, format!("Tokens: {turn_tokens} in this turn, {session_tokens} in the session"))
            }
            SessionCreated { model } => (Verbose, format!("Session created with {model}")),
            SessionResumed { message_count, .. } => {
                (Normal, format!("Session resumed with {message_count} messages"))
            }
            SessionCompacted { tokens_before, tokens_after, .. } => {
                (Normal, format!("Context compacted from about {tokens_before} to {tokens_after} tokens"))
            }
            SessionCheckpointed { checkpoint_id, .. } => {
                (Normal, format!("Checkpoint {checkpoint_id} saved"))
            }
            SessionRestored { checkpoint_id, .. } => (Normal, format!("Checkpoint {checkpoint_id} restored")),
            SessionEnded => (Verbose, "Session ended".into()),

            McpConnected { server } => (Verbose, format!("MCP server {server} connected")),
            McpConnectFailed { message, .. } => (Quiet, message.clone()),
            McpDiscovered { server, tools } => {
                (Normal, format!("MCP server {server} gave {} tools", tools.len()))
            }
            McpClosed { server } => (Normal, format!("MCP server {server} closed")),
            _ => return None,
        })
    }
}
