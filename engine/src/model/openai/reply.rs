//! Reads a chat completion's bytes into events. Every field is optional, and one of an unexpected type is
//! passed over: servers agree on little more than `choices[0].delta.content`.

use serde_json::Value;
use tavern_kit::{
    Error, ErrorKind, Result, StrangeAnswer, json_text,
    sse::{self, Item},
};

use crate::model::{FinishReason, InlineThinking, ModelEvent, ModelUsage, thinking::Splitter};

pub(super) struct ReplyReader {
    parser: sse::Parser,
    /// The body, until an event shows that it is a stream. It may be one whole completion, or a web page.
    unframed: Option<Vec<u8>>,
    /// Who answers, for the error if it is not a model.
    origin: StrangeAnswer,
    max_bytes: usize,
    reply: Reply,
}

struct Reply {
    thinking: Splitter,
    events: Vec<ModelEvent>,
    reason: Option<FinishReason>,
    usage: Option<ModelUsage>,
    is_done: bool,
}

impl ReplyReader {
    pub fn new(origin: StrangeAnswer, max_bytes: usize, thinking: InlineThinking) -> Self {
        let thinking = Splitter::new(thinking);
        let reply = Reply { thinking, events: Vec::new(), reason: None, usage: None, is_done: false };
        Self { parser: sse::Parser::new(max_bytes), unframed: Some(Vec::new()), origin, max_bytes, reply }
    }

    /// True once the server has said that nothing follows.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<bool> {
        self.parser.feed(bytes, |item| {
            self.unframed = None;
            self.reply.read_item(item)
        })?;
        if let Some(body) = &mut self.unframed {
            body.extend_from_slice(bytes);
            if body.len() > self.max_bytes {
                return Err(not_a_completion(&self.origin, body));
            }
        }
        Ok(self.reply.is_done)
    }

    /// The body has ended, or has broken off with `failure`. Neither matters after a finish reason.
    pub fn end(&mut self, failure: Option<Error>) -> Result<()> {
        let last = self.parser.finish(|item| {
            self.unframed = None;
            self.reply.read_item(item)
        });
        match (last, failure, &self.unframed) {
            // A last event that does not decode was cut short.
            (Err(error), ..) if error.kind != ErrorKind::Decode => Err(error),
            _ if self.reply.is_done || self.reply.reason.is_some() => Ok(()),
            (_, Some(failure), _) => Err(failure),
            (_, None, Some(body)) if !body.is_empty() => match json_text::parse::<Value>(body) {
                Ok(completion) if completion["choices"][0]["message"].is_object() => {
                    self.reply.read_completion(&completion, "message")
                }
                _ => Err(not_a_completion(&self.origin, body)),
            },
            _ => Err(Error::new(ErrorKind::Incomplete, "The stream ended before the reply did")),
        }
    }

    pub fn take_events(&mut self) -> Vec<ModelEvent> {
        std::mem::take(&mut self.reply.events)
    }

    /// Releases any text that was held back, and gives what the server said of the whole reply.
    pub fn finish(&mut self) -> (Option<FinishReason>, Option<ModelUsage>) {
        self.reply.thinking.finish(&mut self.reply.events);
        (self.reply.reason.take(), self.reply.usage)
    }
}

impl Reply {
    fn read_item(&mut self, item: Item<'_>) -> Result<()> {
        let Item::Event { name, data } = item else { return Ok(()) };
        let data = String::from_utf8_lossy(data.trim_ascii());
        self.is_done |= data == "[DONE]";
        if self.is_done {
            return Ok(());
        }
        match json_text::parse::<Value>(data.as_bytes()) {
            parsed if name == b"error" => Err(reported(&parsed.unwrap_or(data.into()))),
            Ok(chunk) => self.read_completion(&chunk, "delta"),
            Err(cause) if data.starts_with('{') => {
                Err(Error::new(ErrorKind::Decode, format!("A piece of the reply is not valid JSON: {cause}")))
            }
            // A keep-alive, such as `data: ping`.
            Err(_) => Ok(()),
        }
    }

    fn read_completion(&mut self, completion: &Value, content_field: &str) -> Result<()> {
        let choice = &completion["choices"][0];
        let delta = &choice[content_field];
        let reasoning = text(&delta["reasoning_content"]).or(text(&delta["reasoning"]));
        self.events.extend(reasoning.map(|piece| ModelEvent::Reasoning(piece.into())));
        let parts = delta["content"].as_array().into_iter().flatten().map(|part| &part["text"]);
        for piece in parts.chain([&delta["content"], &delta["refusal"]]).filter_map(text) {
            self.thinking.push(piece, &mut self.events);
        }
        self.usage = usage(&completion["usage"]).or(self.usage);

        let is_error =
            |error: &&Value| text(error).is_some() || error.as_object().is_some_and(|it| !it.is_empty());
        if let Some(error) = [&completion["error"], &choice["error"]].into_iter().find(is_error) {
            return Err(reported(error));
        }
        match text(&choice["finish_reason"]) {
            Some("error") => return Err(reported(&"The provider ended the reply with an error".into())),
            Some(reason) => self.reason = Some(reason.into()),
            None => {}
        }
        Ok(())
    }
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

fn usage(usage: &Value) -> Option<ModelUsage> {
    let count = |pointer| usage.pointer(pointer).and_then(Value::as_u64);
    let (input, output) = (count("/prompt_tokens"), count("/completion_tokens"));
    input.or(output).map(|_| ModelUsage {
        input_tokens: input.unwrap_or_default(),
        output_tokens: output.unwrap_or_default(),
        cached_input_tokens: count("/prompt_tokens_details/cached_tokens").unwrap_or_default(),
        reasoning_tokens: count("/completion_tokens_details/reasoning_tokens").unwrap_or_default(),
    })
}

/// An error inside a stream. Gateways give the status that it would have had as its `code`.
fn reported(error: &Value) -> Error {
    let error = error.get("error").unwrap_or(error);
    let message = text(error).or(text(&error["message"])).map_or_else(|| error.to_string(), String::from);
    Error::new(ErrorKind::Api, message).with(|info| {
        info.status = Some(error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(200));
        info.code = text(&error["code"]).map(String::from);
    })
}

fn not_a_completion(origin: &StrangeAnswer, body: &[u8]) -> Error {
    let excerpt = String::from_utf8_lossy(body.trim_ascii()).chars().take(200).collect();
    let answer = StrangeAnswer { excerpt, ..origin.clone() };
    Error::new(ErrorKind::Decode, format!("The answer with status 200 is not a chat completion ({answer})"))
        .with(|info| (info.status, info.strange_answer) = (Some(200), Some(answer)))
}
