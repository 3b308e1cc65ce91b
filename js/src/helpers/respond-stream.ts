import type {
  RespondResult,
  RespondStreamState,
  RespondStreamStatus,
  RespondStreamWarning,
  TavernRespondDonePayload,
  TavernRespondToolPayload,
} from "../../generated/api.js";
import type { TavernRespondStreamEvent } from "../calls.js";
import { wasm } from "../wasm.js";
import { firstWord, optionalText, packTexts } from "./packed.js";
import { remembered } from "./remembered.js";
import { isTerminalToolPhase } from "./tools.js";
import { resolveUsage } from "./usage.js";

const nextStatus = remembered((status) =>
  remembered((event) =>
    remembered((run) => (wasm().nextStatus(status, event, run) ?? null) as RespondStreamStatus | null),
  ),
);

/** The state before the first event. */
export function createInitialRespondStreamState(): RespondStreamState {
  return {
    status: "idle",
    content: "",
    summaries: [],
    run: null,
    activeTools: {},
    toolEvents: [],
    warnings: [],
    result: null,
  };
}

/** The state after one more event. What the event does not change keeps its identity. */
export function reduceRespondStream(
  state: RespondStreamState | undefined = createInitialRespondStreamState(),
  event: TavernRespondStreamEvent,
): RespondStreamState {
  const next = record(state, event);
  const status = nextStatus(state.status)(event.type)(event.type === "run" ? event.payload.status : "");
  if (status) next.status = status;
  return next;
}

/** A new state, unless the event has no effect at all. The reply's text never crosses into wasm. */
function record(state: RespondStreamState, { type, payload }: TavernRespondStreamEvent): RespondStreamState {
  switch (type) {
    case "start":
      return { ...state, branchId: payload.branchId, floorId: payload.floorId, floorNo: payload.floorNo };
    case "chunk":
      return { ...state, content: state.content + payload.chunk };
    case "run":
      return {
        ...state,
        run: payload,
        floorId: payload.floorId,
        content: payload.pendingOutput?.text ?? state.content,
      };
    case "summary":
      return { ...state, summaries: [...state.summaries, ...payload.summaries] };
    case "tool":
      return recordTool(state, payload);
    case "error":
      return { ...state, error: { code: payload.code, message: payload.message ?? wasm().unexplainedFailure() } };
    case "done":
      return finish(state, payload);
    default:
      return state;
  }
}

function recordTool(state: RespondStreamState, tool: TavernRespondToolPayload): RespondStreamState {
  const activeTools = { ...state.activeTools, [tool.executionId]: tool };
  if (isTerminalToolPhase(tool.phase)) Reflect.deleteProperty(activeTools, tool.executionId);
  return { ...state, activeTools, toolEvents: [...state.toolEvents, tool], warnings: warn(state.warnings, tool) };
}

function warn(warnings: RespondStreamWarning[], tool: TavernRespondToolPayload): RespondStreamWarning[] {
  const { executionId, toolName, phase, replaySafety } = tool;
  const earlierCodes = warnings.filter((each) => each.executionId === executionId).map((each) => each.code);
  const texts = packTexts([executionId, toolName, phase, replaySafety, ...earlierCodes]);
  const warning = wasm().newWarning(...texts, optionalText(tool.message));
  if (!warning) return warnings;
  const [code, message] = firstWord(warning);
  return [...warnings, { code, message, executionId, toolName }];
}

/** What the last event leaves out is taken from what came before it. */
function finish(state: RespondStreamState, done: TavernRespondDonePayload): RespondStreamState {
  const { inputTokens, outputTokens, totalTokens, usage } = resolveUsage(done.totalUsage);
  const { floorId, floorNo, finalState, memory, promptSnapshot, runtimeTrace } = done;
  const branchId = done.branchId ?? state.branchId;
  const content = done.generatedText ?? state.content;
  const summaries = done.summaries?.length ? done.summaries : state.summaries;
  const result: RespondResult = {
    branchId,
    finalState,
    floorId,
    floorNo,
    generatedText: content,
    inputTokens,
    outputTokens,
    totalTokens,
    memory,
    promptSnapshot,
    runtimeTrace,
    summaries,
    totalUsage: usage,
  };
  return { ...state, branchId, floorId, floorNo, content, summaries, result };
}
