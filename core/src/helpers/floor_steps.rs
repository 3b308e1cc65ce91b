//! A floor as what happened in it: the model's remarks, its tool calls and its answers.

use tavern_kit_macros::{record, union};

use super::rules::{
    floor_steps::{StepTimes, has_written, is_answer_role, is_harmless, order_steps, segment_lengths},
    order::by_position,
};
use crate::{Json, api::TemporaryConversationTranscriptFloor};

#[record]
pub struct BuildFloorStepsInput {
    pub tool_executions: Vec<FloorStepToolInput>,
    pub answers: Vec<FloorStepAnswerInput>,
    pub narrations: Option<Vec<FloorStepNarrationInput>>,
}

#[record]
pub struct FloorStepToolInput {
    pub execution_id: String,
    pub tool_name: String,
    pub status: String,
    pub args: Json,
    pub result: Json,
    pub started_at: i64,
    pub side_effect_level: Option<Nullable<String>>,
    pub commit_outcome: Option<Nullable<String>>,
    pub error_message: Option<Nullable<String>>,
    pub duration_ms: Option<Nullable<i64>>,
    pub finished_at: Option<Nullable<i64>>,
    pub attempt_no: Option<Nullable<i64>>,
    pub generation_step_no: Option<Nullable<i64>>,
}

#[record]
pub struct FloorStepAnswerInput {
    pub id: String,
    pub role: String,
    pub content: String,
    pub created_at: i64,
    pub seq: i64,
}

#[record]
pub struct FloorStepNarrationInput {
    pub step_index: i64,
    pub content: String,
    pub created_at: i64,
}

/// Each kind has an `index`: its place in the list, from 0.
#[union]
pub enum FloorStep {
    Tool(FloorToolStep),
    Answer(FloorAnswerStep),
    Narration(FloorNarrationStep),
}

#[record]
pub struct FloorToolStep {
    #[literal("tool")]
    pub kind: String,
    pub index: i64,
    pub execution_id: String,
    pub tool_name: String,
    pub status: String,
    pub args: Json,
    pub result: Json,
    pub started_at: i64,
    pub side_effect_level: Nullable<String>,
    pub commit_outcome: Nullable<String>,
    pub error_message: Nullable<String>,
    pub duration_ms: Nullable<i64>,
    pub finished_at: Nullable<i64>,
    pub attempt_no: Nullable<i64>,
    /// The model's step, from 1. This, and not `index`, is what `retryStep` takes as `fromStepIndex`.
    pub generation_step_no: Nullable<i64>,
}

#[record]
pub struct FloorAnswerStep {
    #[literal("answer")]
    pub kind: String,
    pub index: i64,
    pub id: String,
    pub role: String,
    pub content: String,
}

/// What the model said before it called a tool.
#[record]
pub struct FloorNarrationStep {
    #[literal("narration")]
    pub kind: String,
    pub index: i64,
    /// The model's step, from 1.
    pub step_index: i64,
    pub content: String,
    pub created_at: i64,
}

/// Steps that are drawn together. Each kind has a `key` for keyed rendering.
#[union]
pub enum FloorStepSegment {
    Tools(FloorToolsSegment),
    Narration(FloorNarrationSegment),
    Answer(FloorAnswerSegment),
}

#[record]
pub struct FloorToolsSegment {
    #[literal("tools")]
    pub kind: String,
    pub key: String,
    pub steps: Vec<FloorToolStep>,
}

#[record]
pub struct FloorNarrationSegment {
    #[literal("narration")]
    pub kind: String,
    pub key: String,
    pub step: FloorNarrationStep,
}

#[record]
pub struct FloorAnswerSegment {
    #[literal("answer")]
    pub kind: String,
    pub key: String,
    pub step: FloorAnswerStep,
}

/// A write that a tool has made.
#[record]
pub struct IrreversibleSideEffectSummary {
    pub index: i64,
    pub execution_id: String,
    pub tool_name: String,
    pub side_effect_level: String,
    pub started_at: i64,
}

/// Merges the three lists by time. At one instant a narration comes first, then tools, then answers.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn build_floor_steps(input: BuildFloorStepsInput) -> Vec<FloorStep> {
    let (narrations, tools, answers) =
        (input.narrations.unwrap_or_default(), input.tool_executions, input.answers);
    let order = order_steps(StepTimes {
        narrations: &Vec::from_iter(
            narrations.iter().map(|step| [step.created_at as f64, step.step_index as f64]),
        ),
        tools: &Vec::from_iter(tools.iter().map(|step| step.started_at as f64)),
        answers: &Vec::from_iter(answers.iter().map(|step| [step.created_at as f64, step.seq as f64])),
    });
    let inputs = (narrations.into_iter().map(StepInput::Narration))
        .chain(tools.into_iter().map(Box::new).map(StepInput::Tool))
        .chain(answers.into_iter().map(StepInput::Answer));
    order.into_iter().filter_map(by_position(inputs.collect())).zip(0..).map(StepInput::numbered).collect()
}

/// The steps of a floor of `temporaryConversations.getTranscript`. Its answers are the visible messages of
/// the assistant and the narrator, on active pages.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn build_floor_steps_from_transcript_floor(
    floor: TemporaryConversationTranscriptFloor,
) -> Vec<FloorStep> {
    let tools = floor.tool_executions.into_iter().map(|tool| FloorStepToolInput {
        execution_id: tool.id,
        tool_name: tool.tool_name,
        status: tool.status,
        args: tool.args,
        result: tool.result,
        started_at: tool.started_at,
        side_effect_level: tool.side_effect_level,
        commit_outcome: Some(tool.commit_outcome),
        error_message: tool.error_message,
        duration_ms: Some(tool.duration_ms),
        finished_at: tool.finished_at,
        attempt_no: Some(tool.attempt_no),
        generation_step_no: tool.generation_step_no,
    });
    let answers = (floor.pages.into_iter().filter(|page| page.is_active).flat_map(|page| page.messages))
        .filter(|message| !message.is_hidden && is_answer_role(&message.role))
        .map(|message| FloorStepAnswerInput {
            id: message.id,
            role: message.role,
            content: message.content,
            created_at: message.created_at,
            seq: message.seq,
        });
    let narrations = floor.step_narrations.into_iter().map(|narration| FloorStepNarrationInput {
        step_index: narration.step_index,
        content: narration.text,
        created_at: narration.created_at,
    });
    build_floor_steps(BuildFloorStepsInput {
        tool_executions: tools.collect(),
        answers: answers.collect(),
        narrations: Some(narrations.collect()),
    })
}

/// Puts tool steps that are next to each other in one segment, and every other step in its own.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn group_floor_steps_into_segments(steps: &[FloorStep]) -> Vec<FloorStepSegment> {
    let lengths = segment_lengths(&Vec::from_iter(steps.iter().map(|step| step.tool().is_some())));
    let mut rest = steps;
    lengths.into_iter().filter_map(|length| segment(rest.split_off(..length)?)).collect()
}

/// True only for a tool step that is known to have no side effects.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn can_retry_from_step(step: &FloorStep) -> bool {
    step.tool().and_then(|tool| tool.side_effect_level.as_deref()).is_some_and(is_harmless)
}

/// The writes that a retry from `from_index` keeps, and cannot undo.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn collect_irreversible_side_effects_before(
    steps: &[FloorStep],
    from_index: i64,
) -> Vec<IrreversibleSideEffectSummary> {
    writes(steps).filter(|write| write.index < from_index).collect()
}

/// The writes whose record a retry from `from_index` drops, and which it may make again.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn collect_irreversible_side_effects_from(
    steps: &[FloorStep],
    from_index: i64,
) -> Vec<IrreversibleSideEffectSummary> {
    writes(steps).filter(|write| write.index >= from_index).collect()
}

impl FloorStep {
    fn tool(&self) -> Option<&FloorToolStep> {
        if let Self::Tool(tool) = self { Some(tool) } else { None }
    }
}

enum StepInput {
    Narration(FloorStepNarrationInput),
    Tool(Box<FloorStepToolInput>),
    Answer(FloorStepAnswerInput),
}

impl StepInput {
    fn numbered((input, index): (Self, i64)) -> FloorStep {
        match input {
            Self::Narration(FloorStepNarrationInput { step_index, content, created_at }) => {
                FloorNarrationStep { index, step_index, content, created_at, ..Default::default() }.into()
            }
            Self::Answer(FloorStepAnswerInput { id, role, content, .. }) => {
                FloorAnswerStep { index, id, role, content, ..Default::default() }.into()
            }
            Self::Tool(tool) => FloorStep::Tool(FloorToolStep {
                index,
                execution_id: tool.execution_id,
                tool_name: tool.tool_name,
                status: tool.status,
                args: tool.args,
                result: tool.result,
                started_at: tool.started_at,
                side_effect_level: tool.side_effect_level,
                commit_outcome: tool.commit_outcome,
                error_message: tool.error_message,
                duration_ms: tool.duration_ms,
                finished_at: tool.finished_at,
                attempt_no: tool.attempt_no,
                generation_step_no: tool.generation_step_no,
                ..Default::default()
            }),
        }
    }
}

fn segment(steps: &[FloorStep]) -> Option<FloorStepSegment> {
    Some(match steps.first()? {
        FloorStep::Tool(first) => {
            let steps = steps.iter().filter_map(FloorStep::tool).cloned().collect();
            FloorToolsSegment { key: format!("tools-{}", first.index), steps, ..Default::default() }.into()
        }
        FloorStep::Narration(step) => {
            let key = format!("narration-{}", step.index);
            FloorNarrationSegment { key, step: step.clone(), ..Default::default() }.into()
        }
        FloorStep::Answer(step) => FloorAnswerSegment {
            key: format!("answer-{}", step.id),
            step: step.clone(),
            ..Default::default()
        }
        .into(),
        FloorStep::Unrecognized(_) => return None,
    })
}

fn writes(steps: &[FloorStep]) -> impl Iterator<Item = IrreversibleSideEffectSummary> {
    steps.iter().filter_map(FloorStep::tool).filter_map(|tool| {
        Some(IrreversibleSideEffectSummary {
            side_effect_level: tool.side_effect_level.clone().filter(|level| has_written(level))?,
            index: tool.index,
            execution_id: tool.execution_id.clone(),
            tool_name: tool.tool_name.clone(),
            started_at: tool.started_at,
        })
    })
}
