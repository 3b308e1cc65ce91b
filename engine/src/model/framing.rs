//! Cuts an answer's bytes into the JSON values that a [`Decoder`] reads.

use serde_json::Value;
use tavern_kit::{
    Error, ErrorKind, Result, StrangeAnswer, json_text,
    sse::{self, Item},
};

use super::reply::{Decoder, Reply, reported};

pub(super) struct ReplyReader<D> {
    parser: sse::Parser,
    /// The body, until an event shows that it is a stream. It may be one whole reply, or a web page.
    unframed: Option<Vec<u8>>,
    /// Who answers, for the error if it is not a model.
    origin: StrangeAnswer,
    max_bytes: usize,
    pub decoder: D,
    pub reply: Reply,
}

impl<D: Decoder> ReplyReader<D> {
    pub fn new(origin: StrangeAnswer, max_bytes: usize, decoder: D) -> Self {
        let (parser, reply) = (sse::Parser::new(max_bytes), Reply::default());
        Self { parser, unframed: Some(Vec::new()), origin, max_bytes, decoder, reply }
    }

    /// True once the server has said that nothing follows.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<bool> {
        self.parser.feed(bytes, |item| {
            self.unframed = None;
            read_item(item, &mut self.decoder, &mut self.reply)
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
            read_item(item, &mut self.decoder, &mut self.reply)
        });
        match (last, failure, &self.unframed) {
            // A last event that does not decode was cut short.
            (Err(error), ..) if error.kind != ErrorKind::Decode => Err(error),
            _ if self.reply.is_done || self.reply.reason.is_some() => Ok(()),
            (_, Some(failure), _) => Err(failure),
            (_, None, Some(body)) if !body.is_empty() => json_text::parse::<Value>(body)
                .ok()
                .and_then(|whole| self.decoder.read_whole(&whole, &mut self.reply))
                .unwrap_or_else(|| Err(not_a_completion(&self.origin, body))),
            _ => Err(Error::new(ErrorKind::Incomplete, "The stream ended before the reply did")),
        }
    }
}

fn read_item(item: Item<'_>, decoder: &mut impl Decoder, reply: &mut Reply) -> Result<()> {
    let Item::Event { name, data } = item else { return Ok(()) };
    reply.is_done |= data.trim_ascii() == b"[DONE]";
    if reply.is_done || decoder.read_plain_delta(data, reply).is_some() {
        return Ok(());
    }
    let data = String::from_utf8_lossy(data.trim_ascii());
    match json_text::parse::<Value>(data.as_bytes()) {
        parsed if name == b"error" => Err(reported(&parsed.unwrap_or(data.into()))),
        Ok(event) => decoder.read_event(&event, reply),
        Err(cause) if data.starts_with('{') => {
            Err(Error::new(ErrorKind::Decode, format!("A piece of the reply is not valid JSON: {cause}")))
        }
        // A keep-alive, such as `data: ping`.
        Err(_) => Ok(()),
    }
}

fn not_a_completion(origin: &StrangeAnswer, body: &[u8]) -> Error {
    let excerpt = String::from_utf8_lossy(body.trim_ascii()).chars().take(200).collect();
    let answer = StrangeAnswer { excerpt, ..origin.clone() };
    Error::new(ErrorKind::Decode, format!("The answer with status 200 is not a chat completion ({answer})"))
        .with(|info| (info.status, info.strange_answer) = (Some(200), Some(answer)))
}
