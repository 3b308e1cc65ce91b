//! Text and thinking, and when they are shown.

use serde::{Deserialize, Serialize};

use super::ViewReducer;
use crate::{
    event::BlockKind,
    view::{ViewPart, ViewPatch},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub text: TextDelivery,
    pub thinking: ThinkingDelivery,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextDelivery {
    #[default]
    Stream,
    /// Each block at once, when it is whole.
    Final,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThinkingDelivery {
    #[default]
    Stream,
    Final,
    /// It is still generated, and paid for.
    Off,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OpenBlock {
    message_id: String,
    kind: BlockKind,
    showing: Showing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Showing {
    /// From its first text on.
    Soon,
    At {
        message: usize,
        part: usize,
    },
    WhenWhole(String),
    Never,
}

impl ViewReducer {
    pub(super) fn open_block(&mut self, message_id: String, kind: BlockKind) {
        self.close_block();
        (self.is_in_turn, self.is_responding) = (true, kind == BlockKind::Text);
        let showing = match (kind, self.delivery.text, self.delivery.thinking) {
            (BlockKind::Thinking, _, ThinkingDelivery::Off) => Showing::Never,
            (BlockKind::Thinking, _, ThinkingDelivery::Final) | (BlockKind::Text, TextDelivery::Final, _) => {
                Showing::WhenWhole(String::new())
            }
            _ => Showing::Soon,
        };
        self.block = Some(OpenBlock { message_id, kind, showing });
    }

    pub(super) fn add_text(&mut self, kind: BlockKind, text: &str, seq: u64) {
        // A subscriber that came late has missed the block's start.
        if self.block.as_ref().is_none_or(|block| block.kind != kind) {
            self.open_block(format!("event-{seq}"), kind);
        }
        let Some(mut block) = self.block.take_if(|_| !text.is_empty()) else { return };
        match &mut block.showing {
            Showing::Soon => {
                let (message, part) = self.add_part(&block.message_id, part_of(kind, text.into()));
                block.showing = Showing::At { message, part };
            }
            &mut Showing::At { message, part } => {
                self.change(ViewPatch::Append { message, part, text: text.into() })
            }
            Showing::WhenWhole(held) => held.push_str(text),
            Showing::Never => {}
        }
        self.block = Some(block);
    }

    pub(super) fn close_block(&mut self) {
        if let Some(OpenBlock { message_id, kind, showing: Showing::WhenWhole(text) }) = self.block.take()
            && !text.is_empty()
        {
            self.add_part(&message_id, part_of(kind, text));
        }
    }

    pub(super) fn remove_thinking(&mut self) {
        for message in (0..self.state.messages.len()).rev() {
            for start in (0..self.state.messages[message].parts.len()).rev() {
                match &self.state.messages[message].parts[..] {
                    [ViewPart::Thinking { .. }] => {
                        self.change(ViewPatch::Messages { start: message, removed: 1, added: Vec::new() });
                    }
                    parts if matches!(parts[start], ViewPart::Thinking { .. }) => {
                        self.change(ViewPatch::Parts { message, start, removed: 1, added: Vec::new() });
                    }
                    _ => {}
                }
            }
        }
        let messages = &self.state.messages;
        match &mut self.block {
            Some(OpenBlock { kind: BlockKind::Thinking, showing, .. }) => *showing = Showing::Never,
            Some(OpenBlock { message_id, showing: Showing::At { message, part }, .. }) => {
                if let Some(moved) = messages.iter().rposition(|message| message.id == *message_id) {
                    (*message, *part) = (moved, messages[moved].parts.len() - 1);
                }
            }
            _ => {}
        }
    }
}

fn part_of(kind: BlockKind, text: String) -> ViewPart {
    match kind {
        BlockKind::Text => ViewPart::Text { text },
        BlockKind::Thinking => ViewPart::Thinking { text },
    }
}
