//! Reads the events of the Messages API into blocks, in their order and with their signatures.

use serde::Deserialize;
use serde_json::Value;
use tavern_kit::Result;

use crate::model::{
    ContentBlock, FinishReason, ModelEvent, ModelUsage,
    reply::{Decoder, Reply, reported, text},
};

#[derive(Default)]
pub(super) struct MessageDecoder {
    blocks: Vec<Block>,
    /// Uncached input, cache reads, cache writes and output. A later report replaces only what it names.
    counts: [u64; 4],
}

struct Block {
    index: Option<u64>,
    kind: Kind,
    /// Its text, its thinking or its arguments.
    streamed: String,
}

enum Kind {
    Text,
    Thinking {
        signature: String,
    },
    Redacted {
        data: String,
    },
    Call {
        id: String,
        name: String,
        input: String,
    },
    /// Such as the provider's own tools.
    Other,
}

#[derive(Deserialize)]
struct PlainEvent {
    index: Option<u64>,
    delta: PlainDelta,
}

#[derive(Deserialize)]
struct PlainDelta {
    text: Option<String>,
    thinking: Option<String>,
}

impl MessageDecoder {
    fn start(&mut self, index: Option<u64>, block: &Value, reply: &mut Reply) {
        let field = |name: &str| text(&block[name]).unwrap_or_default().to_owned();
        let kind = match block["type"].as_str() {
            Some("text") => Kind::Text,
            Some("thinking") => Kind::Thinking { signature: String::new() },
            Some("redacted_thinking") => Kind::Redacted { data: field("data") },
            Some("tool_use") => {
                let input = block["input"].as_object().filter(|input| !input.is_empty());
                let input = input.map(|_| block["input"].to_string()).unwrap_or_default();
                Kind::Call { id: field("id"), name: field("name"), input }
            }
            _ => Kind::Other,
        };
        self.blocks.push(Block { index, kind, streamed: String::new() });
        self.extend(index, block, reply);
    }

    fn extend(&mut self, index: Option<u64>, delta: &Value, reply: &mut Reply) {
        text(&delta["thinking"]).into_iter().for_each(|piece| self.say(index, true, piece.into(), reply));
        text(&delta["text"]).into_iter().for_each(|piece| self.say(index, false, piece.into(), reply));
        let piece = |name: &str| text(&delta[name]).unwrap_or_default();
        match self.position(index).map(|position| &mut self.blocks[position]) {
            Some(Block { kind: Kind::Thinking { signature }, .. }) => signature.push_str(piece("signature")),
            Some(Block { kind: Kind::Call { .. }, streamed, .. }) => streamed.push_str(piece("partial_json")),
            _ => {}
        }
    }

    /// Opens the block itself where the server has not.
    fn say(&mut self, index: Option<u64>, is_thinking: bool, piece: String, reply: &mut Reply) {
        match (self.position(index).map(|position| &mut self.blocks[position]), is_thinking) {
            (Some(Block { kind: Kind::Text, streamed, .. }), false)
            | (Some(Block { kind: Kind::Thinking { .. }, streamed, .. }), true) => streamed.push_str(&piece),
            _ => {
                let kind = if is_thinking { Kind::Thinking { signature: String::new() } } else { Kind::Text };
                self.blocks.push(Block { index, kind, streamed: piece.clone() });
            }
        }
        reply.events.push(if is_thinking { ModelEvent::Reasoning(piece) } else { ModelEvent::Text(piece) });
    }

    fn position(&self, index: Option<u64>) -> Option<usize> {
        self.blocks.iter().rposition(|block| index.is_none() || block.index == index)
    }

    fn read_totals(&mut self, usage: &Value, stop_reason: &Value, reply: &mut Reply) {
        let names =
            ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"];
        for (count, name) in self.counts.iter_mut().zip(names) {
            *count = usage[name].as_u64().filter(|reported| *reported > 0).unwrap_or(*count);
        }
        let [uncached, cached_input_tokens, cache_write_tokens, output_tokens] = self.counts;
        let input_tokens = uncached.saturating_add(cached_input_tokens).saturating_add(cache_write_tokens);
        let usage = ModelUsage {
            input_tokens,
            output_tokens,
            cached_input_tokens,
            cache_write_tokens,
            reasoning_tokens: 0,
        };
        reply.usage = Some(usage).filter(|usage| *usage != ModelUsage::default());
        reply.reason = match text(stop_reason) {
            Some("end_turn" | "stop_sequence") => Some(FinishReason::Stop),
            Some("max_tokens" | "model_context_window_exceeded") => Some(FinishReason::Length),
            Some("refusal") => Some(FinishReason::ContentFilter),
            other => other.map(FinishReason::from).or(reply.reason.take()),
        };
    }
}

impl Decoder for MessageDecoder {
    fn read_plain_delta(&mut self, data: &[u8], reply: &mut Reply) -> Option<()> {
        let PlainEvent { index, delta } = serde_json::from_slice(data).ok()?;
        let is_thinking = delta.thinking.is_some();
        let piece = delta.text.xor(delta.thinking).filter(|piece| !piece.is_empty())?;
        self.say(index, is_thinking, piece, reply);
        Some(())
    }

    fn read_event(&mut self, event: &Value, reply: &mut Reply) -> Result<()> {
        let index = event["index"].as_u64();
        match event["type"].as_str() {
            Some("message_start") => self.read_totals(&event["message"]["usage"], &Value::Null, reply),
            Some("content_block_start") => self.start(index, &event["content_block"], reply),
            Some("content_block_delta") => self.extend(index, &event["delta"], reply),
            Some("message_delta") => self.read_totals(&event["usage"], &event["delta"]["stop_reason"], reply),
            Some("message_stop") => reply.is_done = true,
            _ if !event["error"].is_null() => return Err(reported(event)),
            _ => {}
        }
        Ok(())
    }

    fn read_whole(&mut self, body: &Value, reply: &mut Reply) -> Option<Result<()>> {
        body["content"].as_array()?.iter().for_each(|block| self.start(None, block, reply));
        self.read_totals(&body["usage"], &body["stop_reason"], reply);
        Some(Ok(()))
    }

    fn finish(&mut self, reply: &mut Reply) -> Vec<ContentBlock> {
        let content = |Block { kind, streamed, .. }| match kind {
            Kind::Text => (!streamed.is_empty()).then(|| ContentBlock::text(streamed)),
            Kind::Thinking { signature } => Some(ContentBlock::Thinking {
                text: streamed,
                signature: Some(signature).filter(|it| !it.is_empty()),
            }),
            Kind::Redacted { data } => Some(ContentBlock::RedactedThinking { data }),
            Kind::Call { id, name, input } => {
                let arguments = if streamed.is_empty() { &input } else { &streamed };
                Some(ContentBlock::ToolCall(reply.tool_call(&id, &name, arguments)))
            }
            Kind::Other => None,
        };
        self.blocks.drain(..).filter_map(content).collect()
    }
}
