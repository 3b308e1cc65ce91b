//! The port to a language model: messages go in, and the reply streams out.
//!
//! ```
//! use futures_util::TryStreamExt;
//! use tavern_engine::model::{ModelEvent, ModelMessage, ModelOptions, ModelRequest};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let model = ModelOptions::default().or_env()?.build()?;
//! let mut reply = model.stream(ModelRequest::new([ModelMessage::user("Hello")]));
//! while let Some(event) = reply.try_next().await? {
//!     if let ModelEvent::Text(text) = event {
//!         print!("{text}");
//!     }
//! }
//! # Ok(()) }
//! ```

mod anthropic;
pub(crate) mod endpoint;
mod error;
mod event;
mod framing;
mod message;
mod offline;
mod openai;
#[cfg(not(target_family = "wasm"))]
mod options;
mod reply;
mod request;
mod secrets;
mod thinking;

pub use anthropic::{Anthropic, AnthropicDialect};
pub use error::{FailureCode, ModelError};
pub use event::{FinishReason, ModelEvent, ModelUsage};
#[cfg(feature = "session")]
pub(crate) use message::blocks_or_text;
pub use message::{ContentBlock, ModelMessage, ModelProviderOptions, Role, ToolCall};
pub use offline::OfflineModel;
pub use openai::{OpenAiCompatible, OpenAiDialect};
#[cfg(not(target_family = "wasm"))]
pub use options::ModelOptions;
pub use request::{GenerationParams, ModelRequest, ModelToolDefinition};
pub use secrets::Secrets;
use tavern_kit::portable::{BoxStream, MaybeSend, MaybeSync};
pub use thinking::InlineThinking;

/// A reply as it is written. Its last item, and no other, is [`ModelEvent::Finished`] or an error.
/// Nothing is sent before it is polled, and dropping it cancels the call.
pub type ModelStream = BoxStream<'static, Result<ModelEvent, ModelError>>;

pub trait Model: MaybeSend + MaybeSync + 'static {
    /// The provider's name for the model.
    fn name(&self) -> &str;

    /// The adapter, such as `openai-compatible`.
    fn provider(&self) -> &str;

    /// How many tokens the prompt and the reply may have together, when that is known.
    fn context_window(&self) -> Option<u32> {
        None
    }

    fn stream(&self, request: ModelRequest) -> ModelStream;
}
