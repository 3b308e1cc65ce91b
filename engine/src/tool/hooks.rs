//! The host's code at fixed points of a session.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use tavern_kit::{
    Json,
    portable::{BoxFuture, MaybeSend, MaybeSync},
};

use super::{BoxError, ToolResult};
use crate::id::{SessionId, ToolUseId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    SessionEnd,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all_fields = "camelCase")]
pub enum HookInput {
    SessionStart { session_id: SessionId, resumed: bool },
    UserPromptSubmit { session_id: SessionId, prompt: String },
    PreToolUse { session_id: SessionId, id: ToolUseId, name: String, args: Json },
    PermissionRequest { session_id: SessionId, id: ToolUseId, name: String, args: Json },
    PostToolUse { session_id: SessionId, id: ToolUseId, name: String, args: Json, result: ToolResult },
    PostToolUseFailure { session_id: SessionId, id: ToolUseId, name: String, args: Json, result: ToolResult },
    PreCompact { session_id: SessionId },
    SessionEnd { session_id: SessionId },
}

/// What a hook wants done. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HookOutput {
    /// Refuses the prompt, call or compaction for this reason. After a call, it withholds the result.
    pub block: Option<String>,
    /// Approves the call in the user's place. Only `PermissionRequest` can.
    pub allow: bool,
    /// Other arguments, before a call.
    pub args: Option<Json>,
    /// Another prompt, for `UserPromptSubmit`.
    pub prompt: Option<String>,
    /// Other text for the model, after a call.
    pub model: Option<String>,
    /// More for the model to know, at the start, with a prompt or after a call.
    pub context: Option<String>,
}

/// Async closures of this shape are hooks.
pub trait Hook: MaybeSend + MaybeSync + 'static {
    /// A failure blocks, since the hook may be a guard.
    fn call(&self, input: HookInput) -> BoxFuture<'_, Result<HookOutput, BoxError>>;
}

impl<F, Work> Hook for F
where
    F: Fn(HookInput) -> Work + MaybeSend + MaybeSync + 'static,
    Work: Future<Output = Result<HookOutput, BoxError>> + MaybeSend + 'static,
{
    fn call(&self, input: HookInput) -> BoxFuture<'_, Result<HookOutput, BoxError>> {
        Box::pin(self(input))
    }
}

#[derive(Clone, Default)]
pub struct Hooks(Vec<(HookEvent, Arc<dyn Hook>)>);

impl Hooks {
    pub fn on(mut self, event: HookEvent, hook: impl Hook) -> Self {
        self.0.push((event, Arc::new(hook)));
        self
    }

    pub fn has(&self, event: HookEvent) -> bool {
        self.0.iter().any(|(own, _)| *own == event)
    }

    /// Runs the event's hooks in the order given, until one blocks. Each sees the changes of those before it.
    pub async fn run(&self, mut input: HookInput) -> HookOutput {
        let event = input.event();
        let mut all = HookOutput::default();
        for (_, hook) in self.0.iter().filter(|(own, _)| *own == event) {
            let called = AssertUnwindSafe(async { hook.call(input.clone()).await }).catch_unwind().await;
            let output = called.unwrap_or_else(|_| Err("it panicked".into())).unwrap_or_else(|cause| {
                HookOutput { block: Some(format!("A {event:?} hook failed: {cause}")), ..Default::default() }
            });
            if output.block.is_some() {
                return HookOutput { block: output.block, ..Default::default() };
            }
            input.apply(&output);
            all.absorb(output);
        }
        all
    }
}

impl HookOutput {
    fn absorb(&mut self, later: Self) {
        // An approval was of the arguments as they stood.
        self.allow = later.allow || self.allow && later.args.is_none();
        self.args = later.args.or(self.args.take());
        self.prompt = later.prompt.or(self.prompt.take());
        self.model = later.model.or(self.model.take());
        self.context =
            self.context.take().into_iter().chain(later.context).reduce(|all, more| all + "\n" + &more);
    }
}

impl HookInput {
    pub fn event(&self) -> HookEvent {
        match self {
            Self::SessionStart { .. } => HookEvent::SessionStart,
            Self::UserPromptSubmit { .. } => HookEvent::UserPromptSubmit,
            Self::PreToolUse { .. } => HookEvent::PreToolUse,
            Self::PermissionRequest { .. } => HookEvent::PermissionRequest,
            Self::PostToolUse { .. } => HookEvent::PostToolUse,
            Self::PostToolUseFailure { .. } => HookEvent::PostToolUseFailure,
            Self::PreCompact { .. } => HookEvent::PreCompact,
            Self::SessionEnd { .. } => HookEvent::SessionEnd,
        }
    }

    fn apply(&mut self, output: &HookOutput) {
        fn replace<T: Clone>(old: &mut T, new: &Option<T>) {
            new.iter().for_each(|new| old.clone_from(new));
        }
        match self {
            Self::UserPromptSubmit { prompt, .. } => replace(prompt, &output.prompt),
            Self::PreToolUse { args, .. } | Self::PermissionRequest { args, .. } => {
                replace(args, &output.args)
            }
            Self::PostToolUse { result, .. } | Self::PostToolUseFailure { result, .. } => {
                replace(&mut result.model, &output.model);
            }
            Self::SessionStart { .. } | Self::PreCompact { .. } | Self::SessionEnd { .. } => {}
        }
    }
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(event, _)| event)).finish()
    }
}
