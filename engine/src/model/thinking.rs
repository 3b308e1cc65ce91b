//! Separates the reasoning that some models write into the reply itself, between `<think>` tags.

use serde::Deserialize;

use super::ModelEvent;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum InlineThinking {
    /// A reply that opens with `<think>` is reasoning up to `</think>`.
    #[default]
    Tagged,
    /// The model's template has written `<think>` already, so every reply is reasoning up to `</think>`.
    AlreadyOpen,
    /// Tags are text.
    Off,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Opening,
    Thinking,
    /// In the blank lines between the reasoning and the reply.
    Closed,
    Replying,
}

pub(super) struct Splitter {
    mode: InlineThinking,
    state: State,
    /// What may yet turn out to be a tag.
    held: String,
}

impl Splitter {
    pub fn new(mode: InlineThinking) -> Self {
        let state = if mode == InlineThinking::Off { State::Replying } else { State::Opening };
        Self { mode, state, held: String::new() }
    }

    pub fn push(&mut self, piece: String, events: &mut impl Extend<ModelEvent>) {
        if self.state == State::Replying {
            return events.extend([ModelEvent::Text(piece)]);
        }
        self.held.push_str(&piece);
        if self.state == State::Opening {
            let start = self.held.trim_start();
            if let Some(thought) = start.strip_prefix(OPEN) {
                (self.held, self.state) = (thought.to_owned(), State::Thinking);
            } else if OPEN.starts_with(start) {
                return;
            } else {
                self.state = self.untagged_state();
            }
        }
        if self.state == State::Thinking {
            let Some(end) = self.held.find(CLOSE) else {
                let possible_tag = (1..CLOSE.len()).find(|length| self.held.ends_with(&CLOSE[..*length]));
                return self.release(self.held.len() - possible_tag.unwrap_or(0), events);
            };
            self.release(end, events);
            self.held.drain(..CLOSE.len());
            self.state = State::Closed;
        }
        if self.state == State::Closed {
            self.held = self.held.trim_start().to_owned();
            if self.held.is_empty() {
                return;
            }
            self.state = State::Replying;
        }
        self.release(self.held.len(), events);
    }

    /// Releases what was held back, since no more will come.
    pub fn finish(&mut self, events: &mut impl Extend<ModelEvent>) {
        if self.state == State::Opening {
            self.state = self.untagged_state();
        }
        self.release(self.held.len(), events);
    }

    fn untagged_state(&self) -> State {
        if self.mode == InlineThinking::AlreadyOpen { State::Thinking } else { State::Replying }
    }

    fn release(&mut self, length: usize, events: &mut impl Extend<ModelEvent>) {
        let event = if self.state == State::Thinking { ModelEvent::Reasoning } else { ModelEvent::Text };
        events.extend((length > 0).then(|| event(self.held.drain(..length).collect())));
    }
}
