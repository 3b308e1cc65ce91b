use std::{fmt, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use tavern_kit::{
    Json,
    portable::{BoxFuture, MaybeSend, MaybeSync},
};

use super::{BoxError, Invocation, Target, ToolContext, ToolErrorKind, ToolResult, schema::Schema};
use crate::{EngineError, id::ToolUseId, model::ModelToolDefinition};

pub(crate) const LONGEST_NAME: usize = 64;

/// All of a tool but its code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolDefinition {
    /// At most 64 letters, digits, `_` and `-`.
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments, which is both shown to the model and enforced.
    pub schema: Json,
    pub kind: ToolKind,
    pub side_effect: SideEffect,
    /// Whether calls may run beside other calls that say so.
    pub parallel_safe: bool,
    pub interrupt_behavior: InterruptBehavior,
    pub timeout_ms: u64,
}

/// What the permission modes go by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Readonly,
    Write,
    #[default]
    Execute,
}

/// Whether a call that a crash cut off may be run again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SideEffect {
    Pure,
    Idempotent,
    #[default]
    NonIdempotent,
}

/// What an urgent message from the user does to a running call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InterruptBehavior {
    Cancel,
    /// The message waits for the call.
    #[default]
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolBehavior {
    pub kind: ToolKind,
    pub side_effect: SideEffect,
    pub parallel_safe: bool,
    pub interrupt_behavior: InterruptBehavior,
}

/// A checked definition with its code. Clones are cheap, and sessions can share them.
#[derive(Clone)]
pub struct Tool(Arc<Compiled>);

struct Compiled {
    declaration: ModelToolDefinition,
    behavior: ToolBehavior,
    timeout: Duration,
    schema: Schema,
    handler: Box<dyn Handler>,
}

pub(crate) trait Handler: MaybeSend + MaybeSync + 'static {
    /// What valid arguments would act on, or why they may not.
    fn target(&self, _arguments: &Json) -> Result<Target, ToolResult> {
        Ok(Target::None)
    }

    fn run(&self, context: ToolContext) -> BoxFuture<'_, Result<ToolResult, BoxError>>;
}

impl Default for ToolDefinition {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            schema: json!({"type": "object", "properties": {}}),
            kind: ToolKind::default(),
            side_effect: SideEffect::default(),
            parallel_safe: false,
            interrupt_behavior: InterruptBehavior::default(),
            timeout_ms: 120_000,
        }
    }
}

impl ToolDefinition {
    /// A tool that changes nothing, so that it runs unasked, in parallel, and again after a crash.
    pub fn readonly(name: impl Into<String>, description: impl Into<String>, schema: Json) -> Self {
        Self {
            kind: ToolKind::Readonly,
            side_effect: SideEffect::Pure,
            parallel_safe: true,
            interrupt_behavior: InterruptBehavior::Cancel,
            ..Self::new(name, description, schema)
        }
    }

    /// A tool that may do anything.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: Json) -> Self {
        Self { name: name.into(), description: description.into(), schema, ..Self::default() }
    }
}

impl Tool {
    /// `execute` gets arguments that fit the schema, as [`Json`] or as a type of yours. It gives a string, a
    /// JSON value or a [`ToolResult`]. Its future is dropped when the call is stopped or times out.
    pub fn define<Arguments, Work, Output>(
        definition: ToolDefinition,
        execute: impl Fn(Arguments, ToolContext) -> Work + MaybeSend + MaybeSync + 'static,
    ) -> Result<Self, EngineError>
    where
        Arguments: DeserializeOwned + 'static,
        Work: Future<Output = Result<Output, BoxError>> + MaybeSend + 'static,
        Output: Into<ToolResult>,
    {
        let run = move |context: ToolContext| -> BoxFuture<'static, Result<ToolResult, BoxError>> {
            let work = Arguments::deserialize(context.call().args()).map(|args| execute(args, context));
            Box::pin(async move {
                match work {
                    Ok(work) => work.await.map(Into::into),
                    Err(fault) => Ok(ToolResult::error(ToolErrorKind::InvalidArgs, fault.to_string())),
                }
            })
        };
        Self::with_handler(definition, Function(run))
    }

    pub(crate) fn with_handler(
        definition: ToolDefinition,
        handler: impl Handler,
    ) -> Result<Self, EngineError> {
        let name = &definition.name;
        if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(is_name_character) {
            let rule = "1 to 64 letters, digits, `_` and `-`";
            return Err(EngineError::invalid_options(format!("The tool name {name:?} must be {rule}")));
        }
        let schema = Schema::strict(&definition.schema).map_err(|cause| {
            EngineError::invalid_options(format!("The schema of {name} is refused: {cause}"))
        })?;
        Ok(Self::assemble(definition, schema, Box::new(handler)))
    }

    pub(crate) fn assemble(definition: ToolDefinition, schema: Schema, handler: Box<dyn Handler>) -> Self {
        let ToolDefinition {
            name, description, kind, side_effect, parallel_safe, interrupt_behavior, ..
        } = definition;
        Self(Arc::new(Compiled {
            declaration: ModelToolDefinition { name, description, parameters: definition.schema },
            behavior: ToolBehavior { kind, side_effect, parallel_safe, interrupt_behavior },
            timeout: Duration::from_millis(definition.timeout_ms),
            schema,
            handler,
        }))
    }

    pub fn name(&self) -> &str {
        &self.0.declaration.name
    }

    pub fn declaration(&self) -> &ModelToolDefinition {
        &self.0.declaration
    }

    pub fn static_behavior(&self) -> ToolBehavior {
        self.0.behavior
    }

    /// Checks the arguments, and settles what they act on.
    pub fn prepare(&self, id: &ToolUseId, arguments: Json) -> Result<Invocation, ToolResult> {
        self.check(&arguments)?;
        let target = self.0.handler.target(&arguments)?;
        Ok(Invocation::new(id.clone(), self.clone(), arguments, target))
    }

    pub(super) fn check(&self, arguments: &Json) -> Result<(), ToolResult> {
        self.0.schema.check(arguments).map_err(|faults| {
            let message = format!("Invalid arguments for {}: {faults}", self.name());
            ToolResult::error(ToolErrorKind::InvalidArgs, message)
        })
    }

    pub(super) fn timeout(&self) -> Duration {
        self.0.timeout
    }

    pub(super) fn handler(&self) -> &dyn Handler {
        &*self.0.handler
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name()).finish()
    }
}

pub(crate) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

struct Function<F>(F);

impl<F> Handler for Function<F>
where
    F: Fn(ToolContext) -> BoxFuture<'static, Result<ToolResult, BoxError>> + MaybeSend + MaybeSync + 'static,
{
    fn run(&self, context: ToolContext) -> BoxFuture<'_, Result<ToolResult, BoxError>> {
        self.0(context)
    }
}
