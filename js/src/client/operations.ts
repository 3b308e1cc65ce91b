// Builds a client's methods from the core's table of operations.

import { Backlog } from "../bridge/backlog.js";
import type { Port } from "../bridge/port.js";
import type { JsonFile } from "../calls.js";
import type { Connection, Request } from "./connection.js";
import { answerOf } from "./response.js";
import { streamProjectEvents, streamTurn } from "./streams.js";

type Row = [
  resource: string,
  name: string,
  positional: string[],
  /** All its arguments, positional or in `options`. */
  argumentNames: string[],
  returns: "value" | "nothing" | "page" | "download" | "turn" | "projectEvents",
  itemsKey: string | null,
];

type Values = Record<string, unknown>;
type Method = (...given: unknown[]) => unknown;

const tables = new WeakMap<Port, Row[]>();

export function createResources(connection: Connection): object {
  const { port } = connection.switchboard;
  const table = tables.get(port) ?? (JSON.parse(port.operations()) as Row[]);
  tables.set(port, table);
  const resources: Values = {};
  table.forEach((row, index) => {
    const resource = row[0].split(".").reduce((parent, name) => (parent[name] ??= {}) as Values, resources);
    resource[row[1]] = createMethod(connection, row, index);
  });
  return resources;
}

function createMethod(connection: Connection, row: Row, index: number): Method {
  const [, , positional, argumentNames, returns, itemsKey] = row;
  const request = (given: unknown[]): Request => {
    const options = (given[positional.length] ?? {}) as Values;
    const args: Values = {};
    for (const name of argumentNames) args[name] = options[name];
    positional.forEach((name, at) => (args[name] = given[at]));
    return { command: { kind: "operation", index }, args, options };
  };
  const value: Method = async (...given) => {
    const made = request(given);
    const { data } = made.args as Values;
    return await connection.start(isFile(data) ? await withFile(made, data) : made).result;
  };

  switch (returns) {
    case "value":
      return value;
    case "nothing":
      return async (...given) => void (await value(...given));
    case "download":
      return async (...given) => (await answerOf(connection, request(given))).raw;
    case "turn":
      return (...given) => streamTurn(connection, request(given));
    case "projectEvents":
      return (...given) => streamProjectEvents(connection, request(given));
    case "page":
      return Object.assign(value, {
        pages: (...given: unknown[]) => pages(connection, request(given)),
        async *items(...given: unknown[]) {
          for await (const page of pages(connection, request(given))) {
            yield* (itemsKey === null ? page : (page as Values)[itemsKey]) as unknown[];
          }
        },
      });
  }
}

async function* pages(connection: Connection, request: Request): AsyncGenerator<unknown, void, undefined> {
  const backlog = new Backlog<unknown>();
  const message = (_: string, batch: unknown): void => backlog.push((batch as unknown[])[0]);
  const listener = { message, isBehind: (): boolean => backlog.isBehind() };
  const call = connection.start({ ...request, command: { ...request.command, pages: true }, listener });
  yield* backlog.read(call, request.options.signal);
}

function isFile(data: unknown): data is JsonFile {
  return data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
}

async function withFile(request: Request, data: JsonFile): Promise<Request> {
  const file = ArrayBuffer.isView(data) ? data : new Uint8Array(data instanceof Blob ? await data.arrayBuffer() : data);
  return { ...request, args: { ...request.args, data: {} }, file };
}
