//! Reads chat completions. Servers agree on little more than `choices[0].delta.content`.

use serde_json::Value;
use tavern_kit::Result;

use super::{calls::Calls, plain::PlainReader};
use crate::model::{
    ContentBlock, InlineThinking, ModelEvent, ModelUsage,
    reply::{Decoder, Reply, reported, text},
    thinking::Splitter,
};

pub(super) struct CompletionDecoder {
    thinking: Splitter,
    calls: Calls,
    plain: PlainReader,
}

impl CompletionDecoder {
    pub fn new(thinking: InlineThinking) -> Self {
        Self { thinking: Splitter::new(thinking), calls: Calls::default(), plain: PlainReader::default() }
    }

    fn read(&mut self, completion: &Value, content_field: &str, reply: &mut Reply) -> Result<()> {
        let choice = &completion["choices"][0];
        let delta = &choice[content_field];
        let reasoning = text(&delta["reasoning_content"]).or(text(&delta["reasoning"]));
        reply.events.extend(reasoning.map(|piece| ModelEvent::Reasoning(piece.into())));
        let parts = delta["content"].as_array().into_iter().flatten().map(|part| &part["text"]);
        for piece in parts.chain([&delta["content"], &delta["refusal"]]).filter_map(text) {
            self.thinking.push(piece.into(), &mut reply.events);
        }
        let calls = &delta["tool_calls"];
        let fragments = calls.as_array().into_iter().flatten().chain([calls, &delta["function_call"]]);
        fragments.filter(|fragment| fragment.is_object()).for_each(|fragment| self.calls.read(fragment));
        reply.usage = usage(&completion["usage"]).or(reply.usage);

        let is_error =
            |error: &&Value| text(error).is_some() || error.as_object().is_some_and(|it| !it.is_empty());
        if let Some(error) = [&completion["error"], &choice["error"]].into_iter().find(is_error) {
            return Err(reported(error));
        }
        match text(&choice["finish_reason"]) {
            Some("error") => return Err(reported(&"The provider ended the reply with an error".into())),
            Some(reason) => reply.reason = Some(reason.into()),
            None => {}
        }
        Ok(())
    }
}

impl Decoder for CompletionDecoder {
    fn read_plain_delta(&mut self, data: &[u8], reply: &mut Reply) -> Option<()> {
        match self.plain.read(data)? {
            ModelEvent::Text(piece) => self.thinking.push(piece, &mut reply.events),
            reasoning => reply.events.push(reasoning),
        }
        Some(())
    }

    fn read_event(&mut self, event: &Value, reply: &mut Reply) -> Result<()> {
        self.read(event, "delta", reply)
    }

    fn read_whole(&mut self, body: &Value, reply: &mut Reply) -> Option<Result<()>> {
        body["choices"][0]["message"].is_object().then(|| self.read(body, "message", reply))
    }

    fn finish(&mut self, reply: &mut Reply) -> Vec<ContentBlock> {
        self.thinking.finish(&mut reply.events);
        self.calls.finish(reply)
    }
}

fn usage(usage: &Value) -> Option<ModelUsage> {
    let count = |pointer| usage.pointer(pointer).and_then(Value::as_u64);
    let (input, output) = (count("/prompt_tokens"), count("/completion_tokens"));
    input.or(output).map(|_| ModelUsage {
        input_tokens: input.unwrap_or_default(),
        output_tokens: output.unwrap_or_default(),
        cached_input_tokens: count("/prompt_tokens_details/cached_tokens").unwrap_or_default(),
        cache_write_tokens: count("/prompt_tokens_details/cache_write_tokens").unwrap_or_default(),
        reasoning_tokens: count("/completion_tokens_details/reasoning_tokens").unwrap_or_default(),
    })
}
