//! The prompt that a message would produce.

use tavern_kit::{api::*, transport::Response};

use super::{Settings, begin, settings};
use crate::{
    ApiError,
    branches::{self, MAIN},
    database::Store,
    error::Result,
    prompt::{self, Prompt, Scope, history::Line},
    sessions::Session,
    snapshot,
    wire::{Call, Wire, check},
};

pub(crate) fn respond(store: &Store, call: &Call) -> Result<Response> {
    let input: SessionsRespondDryRunInput = call.body()?;
    check::filled("message", Some(&input.message))?;
    check::word("prompt_intent", input.prompt_intent.as_ref())?;
    if input.visibility.is_some() {
        return Err(ApiError::not_supported("The option visibility"));
    }
    let window = settings::context_window(store);
    let mut scope = Settings::of_session(store, call)?.scope;
    narrow(&mut scope, window, input.budget.unwrap_or_default(), input.source_selection.unwrap_or_default())?;
    let session = begin::active_session(store, call.id())?;
    let floor = branches::next_floor(store, session.id(), MAIN, None)?;
    let said = vec![Line::new("user".into(), input.message.clone())];
    let prompt = prompt::assemble(store, &session.cast(), &floor, said, &scope)?;

    let messages = prompt.messages.iter();
    let messages =
        messages.map(|it| RespondDryRunMessage { role: it.role.as_str().into(), content: it.text() });
    let assembly = PromptAssemblyCompat {
        assistant_prefill_strategy: "none".into(),
        mode: "fallback".into(),
        names_behavior_applied: "off".into(),
        preprocessed_user_message: Some(input.message),
        prompt_intent: input.prompt_intent.unwrap_or(PromptIntent::Normal),
        worldbook_hits: prompt.lore.len() as i64,
        ..Default::default()
    };
    let result = RespondDryRunResult {
        assembly,
        available_for_reply: (window - prompt.tokens).max(0),
        messages: messages.collect(),
        prompt_snapshot: snapshot(&session, &prompt),
        token_estimate: prompt.tokens,
        ..Default::default()
    };
    Ok(Wire::of(&result)?.ok())
}

pub(super) fn snapshot(session: &Session, prompt: &Prompt) -> PromptSnapshotPreview {
    let binding = session.record.character_binding.clone().unwrap_or_default();
    let uids = session
        .character
        .iter()
        .flat_map(|card| prompt.lore.iter().map(|index| snapshot::lore_uid(card, *index)));
    let text: String =
        prompt.messages.iter().map(|it| format!("{}\0{}\0", it.role.as_str(), it.text())).collect();
    PromptSnapshotPreview {
        character_id: binding.character_id,
        character_version_id: binding.character_version_id,
        worldbook_activated_entry_uids: uids.collect(),
        prompt_mode: session.record.prompt_mode.as_deref().unwrap_or("compat_strict").into(),
        prompt_digest: snapshot::digest(&text),
        token_estimate: prompt.tokens,
        ..Default::default()
    }
}

fn narrow(
    scope: &mut Scope,
    window: i64,
    budget: PromptRuntimeBudgetPolicy,
    sources: PromptRuntimeSourceSelectionPolicy,
) -> Result<()> {
    let most_messages = sources.history.and_then(|history| history.max_messages);
    check::number("budget.max_input_tokens", budget.max_input_tokens, 1..=check::ANY)?;
    check::number("budget.reserved_completion_tokens", budget.reserved_completion_tokens, 1..=check::ANY)?;
    check::number("source_selection.history.max_messages", most_messages, 1..=check::ANY)?;
    let room = budget.reserved_completion_tokens.map_or(scope.tokens, |reserve| (window - reserve).max(0));
    let is_on =
        |toggle: Option<PromptRuntimeSourceToggle>| toggle.and_then(|toggle| toggle.enabled) != Some(false);
    scope.tokens = budget.max_input_tokens.unwrap_or(room);
    scope.history_messages = most_messages.and_then(|most| most.try_into().ok()).unwrap_or(usize::MAX);
    (scope.lore, scope.examples) = (is_on(sources.worldbook), is_on(sources.examples));
    Ok(())
}
