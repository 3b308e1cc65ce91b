//! Events as they cross. A delta that differs from the event before it only in its text and its `seq` is a bare
//! string.

use serde::{Deserialize, Serialize};
use tavern_engine::event::{AgentEvent, SessionStreamEvent};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Packed {
    More(String),
    Whole(Box<SessionStreamEvent>),
}

pub(crate) fn pack(events: Vec<SessionStreamEvent>) -> Vec<Packed> {
    let mut expected = None;
    let pack = |mut event: SessionStreamEvent| {
        let kind = std::mem::discriminant(&event.event);
        let follows = expected.replace((kind, event.seq + 1, event.ts)) == Some((kind, event.seq, event.ts));
        match text_of(&mut event).filter(|_| follows) {
            Some(text) => Packed::More(std::mem::take(text)),
            None => Packed::Whole(event.into()),
        }
    };
    events.into_iter().map(pack).collect()
}

/// For a view or a narrator, to which a run of deltas is the same as one.
pub(crate) fn joined(batch: Vec<Packed>) -> Vec<SessionStreamEvent> {
    let mut events = Vec::new();
    for packed in batch {
        match packed {
            Packed::Whole(event) => events.push(*event),
            Packed::More(more) => {
                events.last_mut().and_then(text_of).into_iter().for_each(|text| text.push_str(&more))
            }
        }
    }
    events
}

fn text_of(event: &mut SessionStreamEvent) -> Option<&mut String> {
    match &mut event.event {
        AgentEvent::TextDelta { text } | AgentEvent::ThinkingDelta { text } => Some(text),
        _ => None,
    }
}
