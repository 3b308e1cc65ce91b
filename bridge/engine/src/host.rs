//! Calling JavaScript's functions.

use std::sync::Arc;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tavern_bridge::Mailbox;
use tavern_engine::{EngineError, ErrorCode, Result};
use tavern_kit::{Json, json_text};

use crate::{Context, reply::to_json};

/// The functions among one call's arguments. JavaScript keeps them until this is dropped. Scope 0 has none.
pub(crate) struct Scope {
    pub context: Context,
    id: u32,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub scope: Arc<Scope>,
    index: u64,
}

/// A function at work. Dropping it aborts the function's signal.
pub(crate) struct Errand(Mailbox);

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub(crate) enum Word {
    /// More follows.
    Item { item: Json },
    /// With the scope of any functions in it.
    Value {
        #[serde(default)]
        value: Json,
        scope: u32,
    },
    Thrown {
        #[serde(default)]
        code: Json,
        message: String,
    },
}

impl Scope {
    pub fn new(context: Context, id: u32) -> Arc<Self> {
        Arc::new(Self { context, id })
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        if self.id != 0 {
            self.context.link.post("forget", to_json(self.id).as_bytes());
        }
    }
}

impl Function {
    pub fn new(scope: Arc<Scope>, index: u64) -> Self {
        Self { scope, index }
    }

    /// Calls it without waiting. `arguments` is a tuple.
    #[cfg(feature = "node")]
    pub fn tell(&self, arguments: impl Serialize) {
        self.scope.context.link.post("tell", to_json((self.scope.id, self.index, arguments)).as_bytes());
    }

    pub fn start(&self, arguments: impl Serialize) -> Errand {
        Errand(
            self.scope.context.link.ask("call", to_json((self.scope.id, self.index, arguments)).as_bytes()),
        )
    }

    pub fn call<T: DeserializeOwned, Arguments: Serialize>(
        &self,
        arguments: Arguments,
    ) -> impl Future<Output = Result<T>> + use<T, Arguments> {
        let (errand, scope) = (self.start(arguments), self.scope.clone());
        async move {
            let (value, functions) = errand.finish(drop).await?;
            drop(Scope::new(scope.context.clone(), functions));
            serde_json::from_value(value).map_err(|cause| {
                EngineError::new(ErrorCode::HostFailed, format!("A callback's result is refused: {cause}"))
            })
        }
    }
}

impl Errand {
    pub async fn next(&mut self) -> Word {
        let unreadable =
            |cause: serde_json::Error| Word::Thrown { code: Json::Null, message: cause.to_string() };
        json_text::parse(&self.0.next_json().await).unwrap_or_else(unreadable)
    }

    /// Gives the value and its scope. What was thrown keeps its `code`, if that is one of the engine's.
    pub async fn finish(mut self, mut hear: impl FnMut(Json)) -> Result<(Json, u32)> {
        loop {
            match self.next().await {
                Word::Item { item } => hear(item),
                Word::Value { value, scope } => return Ok((value, scope)),
                Word::Thrown { code, message } => {
                    return Err(EngineError::new(
                        serde_json::from_value(code).unwrap_or(ErrorCode::HostFailed),
                        message,
                    ));
                }
            }
        }
    }
}
