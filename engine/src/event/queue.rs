//! The events that one subscriber has yet to read, within a fixed bound.

use std::{collections::VecDeque, task::Waker};

use serde_json::Value;

use super::{AgentEvent, EventSource, SessionStreamEvent};

const MOST_EVENTS: usize = 1000;
const MOST_BYTES: usize = 2 << 20;
/// From here on the turn waits a moment for the reader, and then deltas are joined to make room.
const CROWDED: usize = 750;

#[derive(Default)]
pub(super) struct Queue {
    events: VecDeque<SessionStreamEvent>,
    bytes: usize,
    /// Stands for all that was pushed out.
    dropped: Option<SessionStreamEvent>,
    pub reader: Option<Waker>,
    /// The turn has waited for this reader in vain, and will not again until it has caught up.
    pub is_lagging: bool,
}

impl Queue {
    pub fn is_crowded(&self) -> bool {
        self.events.len() >= CROWDED || self.bytes >= MOST_BYTES / 2
    }

    pub fn push(&mut self, event: SessionStreamEvent) {
        self.bytes += weight(&event.event);
        let must_join = self.is_lagging && self.is_crowded();
        if !(must_join && self.events.back_mut().is_some_and(|last| last.absorb(&event))) {
            self.events.push_back(event);
        }
        while self.events.len() > MOST_EVENTS || (self.bytes > MOST_BYTES && self.events.len() > 1) {
            self.drop_oldest();
        }
    }

    pub fn take(&mut self) -> VecDeque<SessionStreamEvent> {
        self.is_lagging &= self.is_crowded();
        self.bytes = 0;
        let mut events = std::mem::take(&mut self.events);
        self.dropped.take().into_iter().for_each(|notice| events.push_front(notice));
        events
    }

    fn drop_oldest(&mut self) {
        let Some(oldest) = self.events.pop_front() else { return };
        self.bytes -= weight(&oldest.event);
        let count = match self.dropped.take().map(|notice| notice.event) {
            Some(AgentEvent::EventsDropped { count }) => count + 1,
            _ => 1,
        };
        let event = AgentEvent::EventsDropped { count };
        self.dropped = Some(SessionStreamEvent { event, source: EventSource::Session, ..oldest });
    }
}

/// The bytes of the parts that have no limit of their own.
fn weight(event: &AgentEvent) -> usize {
    use AgentEvent::*;
    match event {
        TextDelta { text }
        | ThinkingDelta { text }
        | ToolOutputDelta { text, .. }
        | TurnCompleted { text, .. } => text.len(),
        ToolProgress { message, .. }
        | TurnError { message, .. }
        | ToolFailed { error_message: message, .. } => message.len(),
        ToolProposed { args, .. } | PermissionRequested { args, .. } | ToolStarted { args, .. } => {
            json_weight(args)
        }
        ToolCompleted { result_text, result, .. } => {
            result_text.len() + result.as_ref().map_or(0, json_weight)
        }
        _ => 0,
    }
}

fn json_weight(json: &Value) -> usize {
    match json {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(json_weight).sum(),
        Value::Object(fields) => fields.iter().map(|(name, value)| name.len() + json_weight(value)).sum(),
        _ => size_of::<f64>(),
    }
}
