import type {
  BuildFloorStepsInput,
  FloorStep,
  FloorStepAnswerInput,
  FloorStepNarrationInput,
  FloorStepSegment,
  FloorStepToolInput,
  FloorToolStep,
  IrreversibleSideEffectSummary,
  TemporaryConversationTranscriptFloor,
} from "../../generated/api.js";
import { wasm } from "../wasm.js";
import { packNumbers, pick } from "./packed.js";
import { remembered } from "./remembered.js";

const isAnswerRole = remembered((role) => wasm().isAnswerRole(role));
const isHarmless = remembered((level) => wasm().isHarmless(level));
const hasWritten = remembered((level) => wasm().hasWritten(level));

/** Merges the three lists by time. At one instant a narration comes first, then tools, then answers. */
export function buildFloorSteps(input: BuildFloorStepsInput): FloorStep[] {
  const { toolExecutions: tools, answers } = input;
  const narrations = input.narrations ?? [];
  const order = wasm().orderSteps(
    new Float64Array(narrations.flatMap((narration) => [narration.createdAt, narration.stepIndex])),
    packNumbers(tools, (tool) => tool.startedAt),
    new Float64Array(answers.flatMap((answer) => [answer.createdAt, answer.seq])),
  );
  const steps = pick([...narrations.map(narrationStep), ...tools.map(toolStep), ...answers.map(answerStep)], order);
  steps.forEach((step, index) => (step.index = index));
  return steps;
}

/**
 * The steps of a floor of `temporaryConversations.getTranscript`. Its answers are the visible messages of the
 * assistant and the narrator, on active pages.
 */
export function buildFloorStepsFromTranscriptFloor(floor: TemporaryConversationTranscriptFloor): FloorStep[] {
  const messages = floor.pages.flatMap((page) => (page.isActive ? page.messages : []));
  return buildFloorSteps({
    toolExecutions: floor.toolExecutions.map((tool) => ({ ...tool, executionId: tool.id })),
    answers: messages.filter((message) => !message.isHidden && isAnswerRole(message.role)),
    narrations: floor.stepNarrations?.map(({ stepIndex, text, createdAt }) => ({
      stepIndex,
      content: text,
      createdAt,
    })),
  });
}

/** Puts tool steps that are next to each other in one segment, and every other step in its own. */
export function groupFloorStepsIntoSegments(steps: readonly FloorStep[]): FloorStepSegment[] {
  const lengths = wasm().segmentLengths(new Uint8Array(steps.map((step) => Number(step.kind === "tool"))));
  let end = 0;
  return Array.from(lengths, (length) => segment(steps.slice(end, (end += length))));
}

/** True only for a tool step that is known to have no side effects. */
export function canRetryFromStep(step: FloorStep): boolean {
  return step.kind === "tool" && isHarmless(step.sideEffectLevel);
}

/** The writes that a retry from `fromIndex` keeps, and cannot undo. */
export function collectIrreversibleSideEffectsBefore(
  steps: readonly FloorStep[],
  fromIndex: number,
): IrreversibleSideEffectSummary[] {
  return writes(steps).filter((write) => write.index < fromIndex);
}

/** The writes whose record a retry from `fromIndex` drops, and which it may make again. */
export function collectIrreversibleSideEffectsFrom(
  steps: readonly FloorStep[],
  fromIndex: number,
): IrreversibleSideEffectSummary[] {
  return writes(steps).filter((write) => write.index >= fromIndex);
}

function narrationStep({ stepIndex, content, createdAt }: FloorStepNarrationInput): FloorStep {
  return { kind: "narration", index: 0, stepIndex, content, createdAt };
}

function answerStep({ id, role, content }: FloorStepAnswerInput): FloorStep {
  return { kind: "answer", index: 0, id, role, content };
}

function toolStep(tool: FloorStepToolInput): FloorStep {
  return {
    kind: "tool",
    index: 0,
    executionId: tool.executionId,
    toolName: tool.toolName,
    status: tool.status,
    args: tool.args,
    result: tool.result,
    startedAt: tool.startedAt,
    sideEffectLevel: tool.sideEffectLevel ?? null,
    commitOutcome: tool.commitOutcome ?? null,
    errorMessage: tool.errorMessage ?? null,
    durationMs: tool.durationMs ?? null,
    finishedAt: tool.finishedAt ?? null,
    attemptNo: tool.attemptNo ?? null,
    generationStepNo: tool.generationStepNo ?? null,
  };
}

function segment(steps: FloorStep[]): FloorStepSegment {
  const step = steps[0] as FloorStep;
  if (step.kind === "tool") return { kind: "tools", key: `tools-${step.index}`, steps: steps as FloorToolStep[] };
  if (step.kind === "narration") return { kind: "narration", key: `narration-${step.index}`, step };
  return { kind: "answer", key: `answer-${step.id}`, step };
}

function writes(steps: readonly FloorStep[]): IrreversibleSideEffectSummary[] {
  type Write = FloorToolStep & IrreversibleSideEffectSummary;
  return steps
    .filter((step): step is Write => step.kind === "tool" && hasWritten(step.sideEffectLevel))
    .map(({ index, executionId, toolName, sideEffectLevel, startedAt }) => ({
      index,
      executionId,
      toolName,
      sideEffectLevel,
      startedAt,
    }));
}
