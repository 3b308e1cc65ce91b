//! A method's arguments.

use std::{sync::Arc, vec};

use serde::de::DeserializeOwned;
use tavern_engine::{EngineError, Result};
use tavern_kit::{Json, json_text};

use crate::{
    Context,
    host::{Function, Scope},
    objects::{Handle, Object},
};

pub(crate) struct Request {
    pub context: Context,
    scope: Arc<Scope>,
    arguments: vec::IntoIter<Json>,
}

impl Request {
    pub fn new(context: Context, scope: u32, arguments: &str) -> Result<Self> {
        let request = Self::within(context, scope, Vec::new());
        let arguments: Vec<_> = json_text::parse(arguments.as_bytes()).map_err(refusal)?;
        Ok(Self { arguments: arguments.into_iter(), ..request })
    }

    pub fn within(context: Context, scope: u32, arguments: Vec<Json>) -> Self {
        Self { scope: Scope::new(context.clone(), scope), context, arguments: arguments.into_iter() }
    }

    /// The next argument. One that is missing is null.
    pub fn json(&mut self) -> Json {
        self.arguments.next().unwrap_or_default()
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        parse(self.json())
    }

    /// For options, which may be left out.
    pub fn or_default<T: DeserializeOwned + Default>(&mut self) -> Result<T> {
        self.value().map(Option::unwrap_or_default)
    }

    pub fn object<T: Object + Clone>(&mut self) -> Result<T> {
        let handle = self.json();
        self.object_at(handle)
    }

    pub fn object_at<T: Object + Clone>(&self, handle: Json) -> Result<T> {
        self.context.objects.get(parse(handle)?)
    }

    pub fn keep(&self, object: impl Object) -> Handle {
        self.context.objects.keep(object)
    }

    pub fn function_at(&self, marker: &Json) -> Result<Function> {
        let index = marker["function"]
            .as_u64()
            .ok_or_else(|| EngineError::invalid_options("A callback is not a function"))?;
        Ok(Function::new(self.scope.clone(), index))
    }

    /// Takes the function at that JSON pointer out of `options`.
    pub fn take_function(&self, options: &mut Json, pointer: &str) -> Result<Option<Function>> {
        let named = |_| {
            EngineError::invalid_options(format!("`{}` must be a function", pointer[1..].replace('/', ".")))
        };
        take(options, pointer).map(|marker| self.function_at(&marker).map_err(named)).transpose()
    }
}

/// Removes what is at that JSON pointer. Null counts as nothing.
pub(crate) fn take(options: &mut Json, pointer: &str) -> Option<Json> {
    let (parent, name) = pointer.rsplit_once('/')?;
    options.pointer_mut(parent)?.as_object_mut()?.shift_remove(name).filter(|value| !value.is_null())
}

pub(crate) fn parse<T: DeserializeOwned>(json: Json) -> Result<T> {
    serde_json::from_value(json).map_err(refusal)
}

fn refusal(cause: serde_json::Error) -> EngineError {
    EngineError::invalid_options(format!("An argument is refused: {cause}"))
}
