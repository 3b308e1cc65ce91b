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

mod error;
mod event;
mod offline;
mod openai;
mod options;
mod request;
mod secrets;
mod thinking;

pub use error::{FailureCode, ModelError};
pub use event::{FinishReason, ModelEvent, ModelUsage};
pub use offline::OfflineModel;
pub use openai::{OpenAiCompatible, OpenAiDialect};
pub use options::ModelOptions;
pub use request::{ContentBlock, GenerationParams, ModelMessage, ModelRequest, Role};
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
