//! Hears one reply, and passes it on as it comes.

use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt, StreamExt};
use tokio_util::sync::CancellationToken;

use super::Runner;
use crate::{
    Platform,
    event::{AgentEvent, BlockKind, Emitter},
    id::{MessageId, RequestId, ToolUseId},
    message::{ConversationMessage, Correlation, Provenance, Telemetry},
    model::{
        ContentBlock, FailureCode, FinishReason, Model, ModelError, ModelEvent, ModelMessage, ModelRequest,
        ModelUsage, Role,
    },
    platform::unless,
};

pub(super) struct Reply {
    id: MessageId,
    streamed: Vec<(BlockKind, String)>,
    /// `None` when it was cancelled.
    pub ending: Option<Result<Whole, ModelError>>,
}

pub(super) struct Whole {
    reason: Option<FinishReason>,
    usage: Option<ModelUsage>,
    content: Vec<ContentBlock>,
}

impl Reply {
    pub fn unsent(ending: Option<Result<Whole, ModelError>>, platform: &Platform) -> Self {
        Self { id: MessageId::generate(platform), streamed: Vec::new(), ending }
    }

    pub async fn hear(
        runner: &Runner,
        model: &dyn Model,
        request: ModelRequest,
        cancel: &CancellationToken,
    ) -> Self {
        let mut reply = Self::unsent(None, &runner.platform);
        let listening = AssertUnwindSafe(reply.listen(runner, model, request)).catch_unwind();
        let panicked =
            |_| Err(ModelError::new(FailureCode::Unknown, format!("The model {} panicked", model.name())));
        reply.ending =
            unless(cancel.cancelled(), listening).await.map(|heard| heard.unwrap_or_else(panicked));
        reply.end_block(&runner.events);
        reply
    }

    pub fn is_blank(&self) -> bool {
        self.streamed.is_empty()
    }

    pub fn usage(&self) -> Option<ModelUsage> {
        self.whole()?.usage
    }

    /// A notice, if the provider ended the reply before the model did.
    pub fn shortfall(&self) -> Option<AgentEvent> {
        let (code, message) = match self.whole()?.reason.as_ref()? {
            FinishReason::Length => ("length", "The reply reached its token limit"),
            FinishReason::ContentFilter => ("content_filter", "The provider's filter ended the reply"),
            _ => return None,
        };
        Some(AgentEvent::notice("model", code, message))
    }

    /// Of a reply that is not whole, only the text is kept, and no call.
    pub fn message(&self, request_id: &RequestId, model: &str) -> Option<ConversationMessage> {
        let content = match self.whole() {
            Some(whole) => whole.content.clone(),
            None => self
                .blocks(|kind| kind == BlockKind::Text)
                .filter(|block| words(block).is_some_and(|(_, text)| !text.trim().is_empty()))
                .collect(),
        };
        (!content.is_empty()).then(|| ConversationMessage {
            id: Some(self.id.clone()),
            provenance: self.whole().is_none().then_some(Provenance::Interrupted),
            correlation: Some(Correlation { input_id: None, request_id: request_id.clone() }),
            telemetry: Some(Telemetry { model: model.into(), usage: self.usage() }),
            ..ModelMessage::of(Role::Assistant, content).into()
        })
    }

    fn whole(&self) -> Option<&Whole> {
        self.ending.as_ref()?.as_ref().ok()
    }

    async fn listen(
        &mut self,
        runner: &Runner,
        model: &dyn Model,
        request: ModelRequest,
    ) -> Result<Whole, ModelError> {
        let mut stream = model.stream(request);
        while let Some(event) = stream.next().await {
            let (kind, text) = match event? {
                ModelEvent::Text(text) => (BlockKind::Text, text),
                ModelEvent::Reasoning(text) => (BlockKind::Thinking, text),
                ModelEvent::Finished { reason, usage, content } => {
                    return self.completed(content, runner, model).map(|content| Whole {
                        reason,
                        usage,
                        content,
                    });
                }
            };
            if self.extend(kind, text, &runner.events) {
                runner.events.wait_for_readers().await;
            }
        }
        Err(ModelError::new(
            FailureCode::Transport,
            format!("The reply of {} ended before it was finished", model.name()),
        ))
    }

    /// True if a subscriber is falling behind.
    fn extend(&mut self, kind: BlockKind, text: String, events: &Emitter) -> bool {
        match self.streamed.last_mut() {
            _ if text.is_empty() => return false,
            Some((open, so_far)) if *open == kind => so_far.push_str(&text),
            _ => {
                self.end_block(events);
                events.emit(AgentEvent::BlockStart {
                    message_id: self.id.clone(),
                    index: self.streamed.len() as u32,
                    kind,
                });
                self.streamed.push((kind, text.clone()));
            }
        }
        events.emit_in_burst(if kind == BlockKind::Text {
            AgentEvent::TextDelta { text }
        } else {
            AgentEvent::ThinkingDelta { text }
        })
    }

    fn end_block(&self, events: &Emitter) {
        if let Some((kind, _)) = self.streamed.last() {
            events.emit(AgentEvent::BlockEnd {
                message_id: self.id.clone(),
                index: self.streamed.len() as u32 - 1,
                kind: *kind,
            });
        }
    }

    /// The adapter's blocks, with what was only streamed before them, and with no id twice.
    fn completed(
        &mut self,
        given: Vec<ContentBlock>,
        runner: &Runner,
        model: &dyn Model,
    ) -> Result<Vec<ContentBlock>, ModelError> {
        if self.is_blank() {
            given
                .iter()
                .filter_map(words)
                .for_each(|(kind, text)| _ = self.extend(kind, text.into(), &runner.events));
        }
        let is_missing = |kind| given.iter().filter_map(words).all(|(given, _)| given != kind);
        let mut content: Vec<_> = self.blocks(is_missing).collect();
        content.extend(given);
        let mut ids = Vec::new();
        for block in &mut content {
            if let ContentBlock::ToolCall(call) = block {
                if ids.contains(&call.id) {
                    call.id = ToolUseId::generate(&runner.platform);
                }
                ids.push(call.id.clone());
            }
        }
        let has_text = content
            .iter()
            .filter_map(words)
            .any(|(kind, text)| kind == BlockKind::Text && !text.trim().is_empty());
        if ids.is_empty() && !has_text {
            return Err(ModelError::new(
                FailureCode::EmptyResponse,
                format!("The model {} gave an empty reply", model.name()),
            ));
        }
        Ok(content)
    }

    fn blocks(&self, is_wanted: impl Fn(BlockKind) -> bool) -> impl Iterator<Item = ContentBlock> {
        self.streamed.iter().filter(move |(kind, _)| is_wanted(*kind)).map(|(kind, text)| match kind {
            BlockKind::Text => ContentBlock::text(text),
            BlockKind::Thinking => ContentBlock::Thinking { text: text.clone(), signature: None },
        })
    }
}

fn words(block: &ContentBlock) -> Option<(BlockKind, &str)> {
    match block {
        ContentBlock::Text { text } => Some((BlockKind::Text, text)),
        ContentBlock::Thinking { text, .. } => Some((BlockKind::Thinking, text)),
        _ => None,
    }
}
