//! The steps of a call: prepare, authorise, ask, execute.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tavern_kit::Json;
use tracing::Instrument;

use super::{
    Cut, HookEvent, HookInput, HookOutput, Hooks, Invocation, Patience, SideEffect, Surroundings,
    ToolContext, ToolErrorKind, ToolResult, TurnControl,
    catalog::Catalog,
    text::{head, shortened, tail},
};
use crate::{
    model::{ModelToolDefinition, ToolCall},
    permission::{Approved, Authorization, Decision, Gate, PermissionRequest},
};

const HOOK_LIMIT: Duration = Duration::from_secs(120);
const LONGEST_RESULT: usize = 100_000;
/// Of a longer result, the model gets this many characters from each end.
const PREVIEW: usize = 4_000;

/// One session's tools, rules and hooks. Clones share them.
#[derive(Clone)]
pub struct Toolbox(Arc<Parts>);

struct Parts {
    catalog: Catalog,
    gate: Gate,
    hooks: Hooks,
    surroundings: Arc<Surroundings>,
}

impl Toolbox {
    pub(super) fn of(catalog: Catalog, gate: Gate, hooks: Hooks, surroundings: Surroundings) -> Self {
        Self(Arc::new(Parts { catalog, gate, hooks, surroundings: Arc::new(surroundings) }))
    }

    /// The tools for the next model call. The first call waits for eager MCP servers.
    pub async fn declarations(&self) -> Arc<[ModelToolDefinition]> {
        self.0.catalog.refresh(&self.0.surroundings).await;
        self.0.catalog.declarations()
    }

    /// What the system prompt should say of skills and MCP servers. It never changes, and may be empty.
    pub fn prompt(&self) -> &str {
        &self.0.catalog.prompt
    }

    /// Takes note of a call in a history that is being resumed, so that discovered tools come back.
    pub fn recall(&self, call: &ToolCall) {
        self.0.catalog.recall(call);
    }

    pub fn hooks(&self) -> &Hooks {
        &self.0.hooks
    }

    pub fn is_parallel_safe(&self, name: &str) -> bool {
        self.0.catalog.find(name).is_some_and(|tool| tool.static_behavior().parallel_safe)
    }

    /// Ends the MCP servers that belong to this session alone.
    pub async fn close(&self) {
        self.0.catalog.close(&self.0.surroundings).await;
    }

    /// Parses and checks the arguments, runs `PreToolUse`, and refuses paths outside the roots.
    pub async fn prepare(&self, call: &ToolCall, turn: &TurnControl) -> Result<Invocation, ToolResult> {
        let ToolCall { id, name, .. } = call;
        let prepared = async {
            if self.0.catalog.find(name).is_none() {
                self.0.catalog.refresh(&self.0.surroundings).await;
            }
            let tool = self.0.catalog.find(name).ok_or_else(|| self.unknown_tool(name))?;
            let mut args = arguments_of(call)?;
            if self.0.hooks.has(HookEvent::PreToolUse) {
                tool.check(&args)?;
                let session_id = self.0.surroundings.session_id.clone();
                let input = HookInput::PreToolUse {
                    session_id,
                    id: id.clone(),
                    name: name.into(),
                    args: args.clone(),
                };
                args = self.consult_hooks(input, turn).await?.args.unwrap_or(args);
            }
            tool.prepare(id, args)
        };
        prepared.await.map_err(|refusal| self.masked(refusal))
    }

    /// Goes by the rules, the mode, `PermissionRequest` hooks and the adjudicator. It asks no person.
    pub async fn authorize(&self, call: Invocation, turn: &TurnControl) -> Authorization {
        self.0.gate.authorize(call, self, turn).await
    }

    pub async fn ask(&self, request: PermissionRequest, turn: &TurnControl) -> Decision {
        self.0.gate.ask(request, self, turn).await
    }

    /// Runs the tool and the hooks after it. It returns promptly when the turn is cancelled.
    pub async fn execute(&self, approved: Approved, turn: &TurnControl) -> ToolResult {
        let call = approved.invocation();
        let span = tracing::info_span!("tool", name = call.name(), id = %call.id());
        let result = self.masked(self.run(call, turn).instrument(span).await);
        let result = self.masked(self.after(call, result, turn).await);
        tracing::debug!(tool = call.name(), error = result.error_kind().map(ToolErrorKind::as_str), "ran");
        self.capped(call, result).await
    }

    /// Every step, for a caller that has nothing to do between them.
    pub async fn call(&self, call: &ToolCall, turn: &TurnControl) -> ToolResult {
        let called = async {
            let decision = match self.authorize(self.prepare(call, turn).await?, turn).await {
                Authorization::Decided(decision) => decision,
                Authorization::Ask(request) => self.ask(request, turn).await,
            };
            Ok(self.execute(decision.outcome?, turn).await)
        };
        called.await.unwrap_or_else(|refusal| refusal)
    }

    pub(crate) fn surroundings(&self) -> &Surroundings {
        &self.0.surroundings
    }

    pub(crate) fn patience<'a>(&'a self, turn: &'a TurnControl, limit: Option<Duration>) -> Patience<'a> {
        Patience { timer: &*self.0.surroundings.timer, cancel: &turn.cancel, limit }
    }

    /// An error is the result of a call that may not run.
    pub(crate) async fn consult_hooks(
        &self,
        input: HookInput,
        turn: &TurnControl,
    ) -> Result<HookOutput, ToolResult> {
        let waited = self.patience(turn, Some(HOOK_LIMIT)).wait(self.0.hooks.run(input)).await;
        match waited.map_err(|cut| cut.result(cut.describe("A hook") + ", so the call did not run"))? {
            HookOutput { block: Some(reason), .. } => {
                Err(ToolResult::error(ToolErrorKind::Denied, format!("A hook refused this call: {reason}")))
            }
            output => Ok(output),
        }
    }

    pub(crate) fn masked(&self, mut result: ToolResult) -> ToolResult {
        self.0.surroundings.mask.result(&mut result);
        result
    }

    async fn run(&self, call: &Invocation, turn: &TurnControl) -> ToolResult {
        if turn.cancel.is_cancelled() {
            return ToolResult::error(ToolErrorKind::Aborted, "The turn was stopped before this call ran");
        }
        let cancel = turn.cancel.child_token();
        let _ends_with_the_call = cancel.clone().drop_guard();
        let context = ToolContext { call: call.clone(), cancel, surroundings: self.0.surroundings.clone() };
        let work = async { call.tool().handler().run(context).await };
        let cut = match self.patience(turn, Some(call.tool().timeout())).wait(work).await {
            Ok(Ok(result)) => return result,
            Ok(Err(_)) if turn.cancel.is_cancelled() => Cut::Cancelled,
            Ok(Err(cause)) => return ToolResult::error(ToolErrorKind::ExecutionFailed, cause.to_string()),
            Err(cut) => cut,
        };
        let is_pure = call.behavior().side_effect == SideEffect::Pure;
        cut.result(
            cut.describe(call.name()) + if is_pure { "" } else { ". It may or may not have taken effect" },
        )
    }

    async fn after(&self, call: &Invocation, mut result: ToolResult, turn: &TurnControl) -> ToolResult {
        let event = if result.is_error() { HookEvent::PostToolUseFailure } else { HookEvent::PostToolUse };
        if !self.0.hooks.has(event) || result.error_kind() == Some(ToolErrorKind::Aborted) {
            return result;
        }
        let session_id = self.0.surroundings.session_id.clone();
        let (id, name, args) = (call.id().clone(), call.name().into(), call.args().clone());
        let input = match result.clone() {
            result if result.is_error() => {
                HookInput::PostToolUseFailure { session_id, id, name, args, result }
            }
            result => HookInput::PostToolUse { session_id, id, name, args, result },
        };
        let waited = self.patience(turn, Some(HOOK_LIMIT)).wait(self.0.hooks.run(input)).await;
        let output = waited
            .unwrap_or_else(|cut| HookOutput { block: Some(cut.describe("A hook")), ..Default::default() });
        if let Some(reason) = output.block {
            let message = format!("{} ran, but its result is withheld: {reason}", call.name());
            return ToolResult::error(ToolErrorKind::ExecutionFailed, message);
        }
        result.model = output.model.unwrap_or(result.model);
        if let Some(context) = output.context {
            result.model.extend(["\n\n", &context]);
        }
        result
    }

    async fn capped(&self, call: &Invocation, mut result: ToolResult) -> ToolResult {
        if let Some(error) = &mut result.error {
            error.message = shortened(&error.message, PREVIEW);
        }
        if head(&result.model, LONGEST_RESULT).len() == result.model.len() {
            return result;
        }
        let whole = std::mem::take(&mut result.model);
        let (start, end) = (head(&whole, PREVIEW).to_owned(), tail(&whole, PREVIEW).to_owned());
        let left_out = whole.chars().count() - 2 * PREVIEW;
        let kept = match &self.0.surroundings.artifacts {
            Some(artifacts) => match artifacts.save(format!("{}-result.txt", call.name()), whole).await {
                Ok(id) => format!(" The whole result is artifact {id}."),
                Err(cause) => format!(" The whole result could not be saved: {cause}"),
            },
            None => String::new(),
        };
        result.model = format!("{start}\n[Truncated: {left_out} characters are left out here.{kept}]\n{end}");
        result
    }

    fn unknown_tool(&self, name: &str) -> ToolResult {
        let known: Vec<_> = self.0.catalog.declarations().iter().map(|tool| tool.name.clone()).collect();
        let message =
            format!("There is no tool named {:?}. The tools are: [{}]", head(name, 100), known.join(", "));
        ToolResult::error(ToolErrorKind::UnknownTool, message)
    }
}

fn arguments_of(call: &ToolCall) -> Result<Json, ToolResult> {
    match &call.malformed_args {
        Some(text) => {
            let message =
                format!("The arguments are not whole, valid JSON. They end with: {}", tail(text, 200));
            Err(ToolResult::error(ToolErrorKind::InvalidArgs, message))
        }
        None if call.args.is_null() => Ok(json!({})),
        None => Ok(call.args.clone()),
    }
}
