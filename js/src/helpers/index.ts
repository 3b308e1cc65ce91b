// `tavern-kit/helpers`: turns what the API gives into what a screen shows.

export type {
  BuildFloorStepsInput,
  ClientDataCollectionItems,
  FlattenedPageStagedVariableWrite,
  FloorAnswerSegment,
  FloorAnswerStep,
  FloorNarrationSegment,
  FloorNarrationStep,
  FloorStep,
  FloorStepAnswerInput,
  FloorStepNarrationInput,
  FloorStepSegment,
  FloorStepToolInput,
  FloorToolStep,
  FloorToolsSegment,
  GroupedToolExecutionEvents,
  GroupedVariablePromotionTrace,
  IrreversibleSideEffectSummary,
  NormalizedUsage,
  RespondStreamError,
  RespondStreamState,
  RespondStreamStatus,
  RespondStreamWarning,
  RuntimeToolCatalogSummary,
  TimelineContentFormat,
  TimelineMessageView,
  UiErrorKind,
  UiStateError,
  VariableInspectorLayerValue,
  VariableInspectorRow,
} from "../../generated/api.js";
export * from "./client-data.js";
export * from "./errors.js";
export * from "./floor-steps.js";
export * from "./project-events.js";
export * from "./respond-stream.js";
export * from "./timeline.js";
export * from "./tools.js";
export * from "./usage.js";
export * from "./variables.js";
