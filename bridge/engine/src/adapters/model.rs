//! An injected model.

use std::sync::Arc;

use futures_util::stream;
use serde::Deserialize;
use tavern_engine::{
    Result,
    model::{
        ContentBlock, FailureCode, Model, ModelError, ModelEvent, ModelRequest, ModelStream, ModelUsage,
    },
};
use tavern_kit::Json;

use crate::{
    host::{Errand, Function, Word},
    request::{Request, take},
};

struct HostModel {
    name: String,
    stream: Function,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum HostEvent {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    Finished {
        reason: Option<String>,
        usage: Option<ModelUsage>,
        #[serde(default)]
        content: Vec<ContentBlock>,
    },
}

/// Takes `client` out of `options`, whose `model` names it.
pub(crate) fn take_client(request: &Request, options: &mut Json) -> Result<Option<Arc<dyn Model>>> {
    let Some(client) = take(options, "/client") else { return Ok(None) };
    let name = options["model"].as_str().unwrap_or("injected").into();
    Ok(Some(Arc::new(HostModel { name, stream: request.function_at(&client)? })))
}

impl Model for HostModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn provider(&self) -> &str {
        "injected"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        Box::pin(stream::unfold(Some(self.stream.start((request,))), |errand: Option<Errand>| async {
            let mut errand = errand?;
            let event = hear(errand.next().await);
            let has_more = matches!(event, Ok(ModelEvent::Text(_) | ModelEvent::Reasoning(_)));
            Some((event, has_more.then_some(errand)))
        }))
    }
}

fn hear(word: Word) -> Result<ModelEvent, ModelError> {
    match word {
        Word::Item { item } => match serde_json::from_value(item) {
            Ok(HostEvent::Text { text }) => Ok(ModelEvent::Text(text)),
            Ok(HostEvent::Reasoning { text }) => Ok(ModelEvent::Reasoning(text)),
            Ok(HostEvent::Finished { reason, usage, content }) => {
                Ok(ModelEvent::Finished { reason: reason.as_deref().map(Into::into), usage, content })
            }
            Err(cause) => {
                Err(ModelError::new(FailureCode::Unknown, format!("The client's event is refused: {cause}")))
            }
        },
        Word::Value { .. } => Ok(ModelEvent::finished()),
        Word::Thrown { code, message } => {
            Err(ModelError::new(serde_json::from_value(code).unwrap_or(FailureCode::Unknown), message))
        }
    }
}
