use super::order::{number_order, sorted};

/// When each step happened. Positions count through the three lists in this order, which is also the order of
/// steps that happened at the same time.
pub struct StepTimes<'a> {
    /// `createdAt` and `stepIndex`.
    pub narrations: &'a [[f64; 2]],
    pub tools: &'a [f64],
    /// `createdAt` and `seq`.
    pub answers: &'a [[f64; 2]],
}

pub fn order_steps(StepTimes { narrations, tools, answers }: StepTimes<'_>) -> Vec<usize> {
    let keys: Vec<_> = (narrations.iter().map(|&[at, rank]| (at, 0, rank)))
        .chain(tools.iter().map(|&at| (at, 1, 0.0)))
        .chain(answers.iter().map(|&[at, rank]| (at, 2, rank)))
        .collect();
    sorted(keys.len(), &|a, b| {
        let ((a_at, a_kind, a_rank), (b_at, b_kind, b_rank)) = (keys[a], keys[b]);
        number_order(a_at, b_at).then(a_kind.cmp(&b_kind)).then(number_order(a_rank, b_rank))
    })
}

/// How many steps each segment has: tools next to each other share one.
pub fn segment_lengths(is_tool: &[bool]) -> Vec<usize> {
    is_tool.chunk_by(|&a, &b| a && b).map(<[_]>::len).collect()
}

pub fn is_answer_role(role: &str) -> bool {
    matches!(role, "assistant" | "narrator")
}

/// A tool with no level is given the empty one: it is known neither to be harmless nor to have written.
pub fn is_harmless(side_effect_level: &str) -> bool {
    side_effect_level == "none"
}

pub fn has_written(side_effect_level: &str) -> bool {
    !matches!(side_effect_level, "" | "none")
}
