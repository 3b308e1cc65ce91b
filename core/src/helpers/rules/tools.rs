use crate::helpers::RuntimeToolCatalogSummary;

pub fn is_terminal(phase: &str) -> bool {
    phase != "start"
}

/// Each tool is its `availability` and its `replaySafety`.
pub fn summarize(tools: &[[&str; 2]], conflicts: usize) -> RuntimeToolCatalogSummary {
    let count = |field: usize, word: &str| tools.iter().filter(|tool| tool[field] == word).count() as i64;
    let (with_availability, with_safety) = (|word| count(0, word), |word| count(1, word));
    let (total_tools, safe_tools) = (tools.len() as i64, with_safety("safe"));
    RuntimeToolCatalogSummary {
        total_tools,
        available_tools: with_availability("available"),
        unavailable_tools: with_availability("unavailable"),
        conflict_tools: with_availability("conflict"),
        safe_tools,
        confirm_on_replay_tools: with_safety("confirm_on_replay"),
        never_auto_replay_tools: with_safety("never_auto_replay"),
        uncertain_tools: with_safety("uncertain"),
        replay_warnings: total_tools - safe_tools,
        conflict_records: conflicts as i64,
    }
}
