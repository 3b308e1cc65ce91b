use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use tavern_kit::Timer;

use super::{FinishReason, Model, ModelEvent, ModelMessage, ModelRequest, ModelStream, ModelUsage, Role};

/// A stand-in for front-end work and tests. It repeats the user's last message and says how to set a real
/// model, a word at a time. A word counts as a token.
#[derive(Clone)]
pub struct OfflineModel {
    pace: Duration,
    timer: Arc<dyn Timer>,
}

impl OfflineModel {
    pub const NAME: &str = "offline";
    pub const DEFAULT_PACE: Duration = Duration::from_millis(20);

    /// `pace` is the wait before each word. With zero, the reply comes at once.
    ///
    /// # Panics
    /// If the client's I/O thread, which keeps the time, cannot be started.
    #[cfg(not(target_family = "wasm"))]
    pub fn new(pace: Duration) -> Self {
        Self::with_timer(pace, tavern_kit::Runtime::shared().expect("a thread for timers"))
    }

    pub fn with_timer(pace: Duration, timer: impl Timer) -> Self {
        Self { pace, timer: Arc::new(timer) }
    }

    /// The whole reply to that message.
    pub fn reply_to(message: &str) -> String {
        format!(
            "You said: \"{message}\"\n\nThis is the offline model, a stand-in that only repeats you. For real \
             replies, set TAVERN_MODEL_URL to an OpenAI-compatible server, such as http://localhost:11434/v1 for \
             Ollama, and TAVERN_MODEL to one of its models."
        )
    }
}

impl Model for OfflineModel {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn provider(&self) -> &str {
        Self::NAME
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let said =
            request.messages.iter().rfind(|message| message.role == Role::User).map(ModelMessage::text);
        let reply = Self::reply_to(&said.unwrap_or_default());
        let mut words = reply.split_inclusive(' ');
        let limit = request.params.max_output_tokens.map_or(usize::MAX, |limit| limit as usize);
        let mut events: Vec<_> =
            words.by_ref().take(limit).map(|word| ModelEvent::Text(word.into())).collect();

        let input_words =
            request.messages.iter().map(|message| message.text().split_whitespace().count() as u64);
        let usage = ModelUsage {
            input_tokens: input_words.sum(),
            output_tokens: events.len() as u64,
            ..Default::default()
        };
        let reason = if words.next().is_some() { FinishReason::Length } else { FinishReason::Stop };
        events.push(ModelEvent::Finished { reason: Some(reason), usage: Some(usage), content: Vec::new() });

        let Self { pace, timer } = self.clone();
        Box::pin(stream::iter(events).then(move |event| {
            let wait = (!pace.is_zero() && matches!(event, ModelEvent::Text(_))).then(|| timer.sleep(pace));
            async {
                futures_util::future::OptionFuture::from(wait).await;
                Ok(event)
            }
        }))
    }
}
