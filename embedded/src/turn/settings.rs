//! What a request may say about how its reply is generated.

use tavern_engine::model::GenerationParams;
use tavern_kit::api::*;

use crate::{
    ApiError,
    database::Store,
    error::Result,
    prompt::Scope,
    wire::{Call, check},
};

/// In tokens, for a model that does not tell its own.
const CONTEXT_WINDOW: u32 = 8192;
const REPLY_RESERVE: i64 = 1024;

pub(crate) struct Settings {
    pub params: GenerationParams,
    pub scope: Scope,
    pub wants_snapshot: bool,
}

impl Settings {
    /// For a turn of a session.
    pub fn of_session(store: &Store, call: &Call) -> Result<Self> {
        let fields: SessionTurnFields = call.body()?;
        refuse_unsupported(&fields)?;
        check::number("config.maxRetries", fields.config.and_then(|config| config.max_retries), 0..=5)?;
        let given = fields.generation_params.unwrap_or_default();
        let effort = given.reasoning_effort.and_then(Option::<LlmReasoningEffort>::from);
        let params = GenerationParams {
            max_output_tokens: count("max_output_tokens", given.max_output_tokens.and_then(Into::into))?,
            temperature: given.temperature.and_then(Into::into),
            top_p: given.top_p.and_then(Into::into),
            top_k: count("top_k", given.top_k.and_then(Into::into))?,
            frequency_penalty: given.frequency_penalty.and_then(Into::into),
            presence_penalty: given.presence_penalty.and_then(Into::into),
            stop_sequences: given.stop_sequences.and_then(Into::into).unwrap_or_default(),
            reasoning_effort: check::word("generation_params.reasoning_effort", effort.as_ref())?
                .map(Into::into),
            ..Default::default()
        };
        let wants_snapshot =
            fields.debug_options.and_then(|debug| debug.include_prompt_snapshot) == Some(true);
        Ok(Self { wants_snapshot, ..Self::new(context_window(store), params) })
    }

    /// For a turn of a temporary conversation.
    pub fn of_conversation(store: &Store, call: &Call) -> Result<Self> {
        let fields: TemporaryConversationRespondInput = call.body()?;
        let context = fields.dynamic_context.filter(|context| !context.is_empty());
        check::text("dynamic_context", context.as_ref(), 200_000)?;
        let given = fields.generation_params.unwrap_or_default();
        let reasoning_effort = given.reasoning_effort.map(|effort| effort.to_string());
        check::text("generation_params.reasoning_effort", reasoning_effort.as_ref(), 64)?;
        let thinking_budget = reasoning_effort.as_ref().and_then(|digits| digits.parse().ok());
        let params = GenerationParams {
            max_output_tokens: count("max_output_tokens", given.max_output_tokens)?,
            temperature: given.temperature,
            top_p: given.top_p,
            reasoning_effort: reasoning_effort.filter(|_| thinking_budget.is_none()),
            thinking_budget,
            ..Default::default()
        };
        let window =
            count("max_context_tokens", given.max_context_tokens)?.map_or(context_window(store), i64::from);
        let mut settings = Self::new(window, params);
        settings.scope.context = context.unwrap_or_default();
        Ok(settings)
    }

    fn new(window: i64, params: GenerationParams) -> Self {
        let reserve = params.max_output_tokens.map_or(REPLY_RESERVE, i64::from).min(window / 2);
        Self { params, scope: Scope::new(window - reserve), wants_snapshot: false }
    }
}

pub(super) fn context_window(store: &Store) -> i64 {
    store.options.model.as_ref().and_then(|model| model.context_window()).unwrap_or(CONTEXT_WINDOW).into()
}

/// These would change the prompt or the stored state, so passing over them would mislead.
fn refuse_unsupported(fields: &SessionTurnFields) -> Result<()> {
    if fields.session_state_writes.is_some() {
        return Err(ApiError::new(503, "feature_unavailable", "The embedded server keeps no session state"));
    }
    let options = [
        (fields.prompt_runtime_injections.is_some(), "promptRuntimeInjections"),
        (fields.structure.is_some(), "structure"),
        (fields.delivery.is_some(), "delivery"),
    ];
    let given = options.into_iter().find(|(is_given, _)| *is_given);
    given.map_or(Ok(()), |(_, name)| Err(ApiError::not_supported(&format!("The option {name}"))))
}

fn count(name: &str, value: Option<i64>) -> Result<Option<u32>> {
    check::number(&format!("generation_params.{name}"), value, 1..=check::ANY)?;
    Ok(value.map(|value| value.try_into().unwrap_or(u32::MAX)))
}
