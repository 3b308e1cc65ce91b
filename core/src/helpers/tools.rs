//! Tool calls, and the tools that a session has.

use tavern_kit_macros::record;

use super::rules::{
    order::{by_position, groups},
    tools::{is_terminal, summarize},
};
use crate::api::{
    SessionRuntimeToolCatalog, TavernRespondToolPayload, TavernRespondToolPhase,
    TavernRespondToolProviderType, TavernRespondToolReplaySafety, TavernRespondToolSideEffectLevel,
};

/// One call of a tool. Each optional field is from the last event that has it.
#[record]
pub struct GroupedToolExecutionEvents {
    pub execution_id: String,
    pub tool_name: String,
    pub provider_id: String,
    pub events: Vec<TavernRespondToolPayload>,
    pub phases: Vec<TavernRespondToolPhase>,
    pub latest: TavernRespondToolPayload,
    pub is_terminal: bool,
    pub replay_safety: TavernRespondToolReplaySafety,
    pub provider_type: Option<TavernRespondToolProviderType>,
    pub side_effect_level: Option<TavernRespondToolSideEffectLevel>,
    pub message: Option<String>,
    pub duration_ms: Option<i64>,
}

/// The counts by replay safety cover all tools, available or not.
#[record]
pub struct RuntimeToolCatalogSummary {
    pub total_tools: i64,
    pub available_tools: i64,
    pub unavailable_tools: i64,
    pub conflict_tools: i64,
    pub safe_tools: i64,
    pub confirm_on_replay_tools: i64,
    pub never_auto_replay_tools: i64,
    pub uncertain_tools: i64,
    /// The tools that are anything but safe to replay.
    pub replay_warnings: i64,
    /// The items of the catalog's `conflicts`.
    pub conflict_records: i64,
}

/// True for every phase but `start`. A turn also stops at a call that awaits confirmation.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn is_terminal_tool_phase(phase: &TavernRespondToolPhase) -> bool {
    is_terminal(phase.as_str())
}

/// One group for each call, in order of first appearance.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn group_tool_events_by_execution(
    events: Vec<TavernRespondToolPayload>,
) -> Vec<GroupedToolExecutionEvents> {
    let groups = groups(&events.iter().map(|event| &*event.execution_id).collect::<Vec<_>>());
    let mut take = by_position(events);
    groups
        .into_iter()
        .filter_map(|group| execution(group.into_iter().filter_map(&mut take).collect()))
        .collect()
}

/// Counts a session's tools by availability and by replay safety.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn summarize_runtime_tool_catalog(catalog: &SessionRuntimeToolCatalog) -> RuntimeToolCatalogSummary {
    let tools = catalog.tools.iter().map(|tool| [tool.availability.as_str(), tool.replay_safety.as_str()]);
    summarize(&tools.collect::<Vec<_>>(), catalog.conflicts.len())
}

fn execution(events: Vec<TavernRespondToolPayload>) -> Option<GroupedToolExecutionEvents> {
    let (first, latest) = (events.first()?, events.last()?);
    let newest_first = || events.iter().rev();
    Some(GroupedToolExecutionEvents {
        execution_id: first.execution_id.clone(),
        tool_name: first.tool_name.clone(),
        provider_id: first.provider_id.clone(),
        phases: events.iter().map(|event| event.phase.clone()).collect(),
        latest: latest.clone(),
        is_terminal: is_terminal_tool_phase(&latest.phase),
        replay_safety: latest.replay_safety.clone(),
        provider_type: newest_first().find_map(|event| event.provider_type.clone()),
        side_effect_level: newest_first().find_map(|event| event.side_effect_level.clone()),
        message: newest_first().find_map(|event| event.message.clone()),
        duration_ms: newest_first().find_map(|event| event.duration_ms),
        events,
    })
}
