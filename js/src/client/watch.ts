import type { ProjectEventRecord, ProjectsStreamEventsQuery } from "../../generated/api.js";
import { Backlog } from "../bridge/backlog.js";
import type { RequestOptions } from "../calls.js";
import { type ErrorInfo, type TavernError, toError } from "../errors.js";
import type { TavernClient } from "./client.js";
import { Connection } from "./connection.js";
import { stream } from "./streams.js";

export interface WatchProjectEventsOptions extends ProjectsStreamEventsQuery, RequestOptions {
  projectId: string;
  onEvent?: ((event: ProjectEventRecord) => void) | undefined;
  /** A connection has been made, the first one too. */
  onConnect?: (() => void) | undefined;
  /** The connection was lost, or could not be made. Another is tried after a wait. */
  onInterrupt?: ((error: TavernError) => void) | undefined;
}

/** It rejects on its signal, or with an error that no retry would cure. Without `onEvent`, `for await` gives events. */
export interface ProjectWatch extends Promise<never>, AsyncIterable<ProjectEventRecord> {}

/**
 * As `projects.streamEvents`, but it reconnects from the last event, with the waits of the retry policy, and gives no
 * event twice. Silence for the `idleMs` of the timeouts, by default four heartbeats, counts as a lost connection.
 */
export function watchProjectEvents(client: TavernClient, options: WatchProjectEventsOptions): ProjectWatch {
  const { projectId, after, types, sessionId, lastEventId, onConnect, onInterrupt } = options;
  const backlog = options.onEvent ? undefined : new Backlog<ProjectEventRecord>();
  const onEvent = backlog ? backlog.push.bind(backlog) : options.onEvent;
  const args = { projectId, after, types, sessionId, lastEventId };
  const request = { command: { kind: "watch" }, args, options, listener: { isLasting: true } };
  return stream(Connection.of(client), request, backlog, (item: ProjectEventRecord | [ErrorInfo] | null) => {
    if (item === null) onConnect?.();
    else if (Array.isArray(item)) onInterrupt?.(toError(item[0]));
    else onEvent?.(item);
  }) as ProjectWatch;
}
