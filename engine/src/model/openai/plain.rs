//! Reads a chunk that is only more of the reply or of its reasoning, which nearly all are.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use crate::model::ModelEvent;

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: [Choice<'a>; 1],
    usage: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Delta<'a>,
    finish_reason: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    reasoning_content: Option<&'a RawValue>,
    reasoning: Option<&'a RawValue>,
    tool_calls: Option<IgnoredAny>,
    function_call: Option<IgnoredAny>,
    refusal: Option<IgnoredAny>,
}

/// Most servers repeat all of a chunk but its text to the byte, and then only the text is parsed.
#[derive(Default)]
pub(super) struct PlainReader {
    last: Option<Surroundings>,
}

struct Surroundings {
    before: String,
    after: String,
    event: fn(String) -> ModelEvent,
}

impl PlainReader {
    pub fn read(&mut self, data: &[u8]) -> Option<ModelEvent> {
        let data = str::from_utf8(data).ok()?;
        let repeated = self.last.as_ref().and_then(|last| last.read(data));
        repeated.or_else(|| self.last.insert(Surroundings::of(data)?).read(data))
    }
}

impl Surroundings {
    fn of(data: &str) -> Option<Self> {
        let Chunk { choices: [choice], usage, error } = serde_json::from_str(data).ok()?;
        let Choice { delta, finish_reason, error: choice_error } = choice;
        let rest =
            [usage, error, finish_reason, choice_error, delta.tool_calls, delta.function_call, delta.refusal];
        let [content, reasoning, reasoning_by_other_name] =
            [delta.content, delta.reasoning_content, delta.reasoning]
                .map(|piece| piece.map(RawValue::get).filter(|json| *json != r#""""#));
        let (piece, event): (_, fn(_) -> _) = match (content, reasoning.or(reasoning_by_other_name)) {
            _ if rest.iter().any(Option::is_some) => return None,
            (Some(piece), None) => (piece, ModelEvent::Text),
            (None, Some(piece)) => (piece, ModelEvent::Reasoning),
            _ => return None,
        };
        let place = data.substr_range(piece)?;
        Some(Self { before: data[..place.start].into(), after: data[place.end..].into(), event })
    }

    fn read(&self, data: &str) -> Option<ModelEvent> {
        let piece = data.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        serde_json::from_str(piece).ok().filter(|piece: &String| !piece.is_empty()).map(self.event)
    }
}
