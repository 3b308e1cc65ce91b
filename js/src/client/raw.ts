import type { RawRequest } from "../../generated/api.js";
import { headerPairs } from "../bridge/headers.js";
import type { RequestOptions } from "../calls.js";
import { type Connection, toJson } from "./connection.js";
import { type RawResult, answerOf } from "./response.js";

interface BodyOptions extends RequestOptions {
  /** Sent as JSON. */
  body?: unknown;
  /** The server may be silent for as long as a model thinks, so only connecting has a default time limit. */
  generates?: boolean | undefined;
}

export interface RouteOptions extends BodyOptions {
  /** The values of the route's `{name}` placeholders. */
  path?: Record<string, string | number | boolean | null | undefined> | undefined;
  /** A list repeats its key. Null and undefined are left out. */
  query?: Record<string, unknown> | undefined;
}

export interface FetchOptions extends BodyOptions {
  /** GET by default, or POST when there is a body. */
  method?: string | undefined;
  accept?: string | undefined;
}

type RouteMethod = <Body = unknown>(route: string, options?: RouteOptions) => Promise<RawResult<Body>>;

/** For routes that have no method. It renames nothing, and has the client's credentials, time limits and retries. */
export interface RawClient extends Record<"get" | "post" | "put" | "patch" | "delete", RouteMethod> {
  /** Like `get` and its kin, it resolves for every status. */
  request: <Body = unknown>(method: string, route: string, options?: RouteOptions) => Promise<RawResult<Body>>;
  /** Rejects for a status outside 200-299. `pathname` is used as it is, with its query. */
  fetchJson: <Body = unknown>(pathname: string, options?: FetchOptions) => Promise<RawResult<Body>>;
  /** The unread response, for every status. Read or cancel its body. */
  fetchRaw: (pathname: string, options?: FetchOptions) => Promise<Response>;
}

export function createRawClient(connection: Connection): RawClient {
  const send = async (raw: RawRequest, options: BodyOptions, flags: object): Promise<RawResult<never>> => {
    const args = { request: { ...raw, body: toJson(options.body), generates: options.generates } };
    return (await answerOf(connection, { command: { kind: "raw", ...flags }, args, options })) as RawResult<never>;
  };
  const request: RawClient["request"] = async (method, path, options = {}) => {
    const given = Object.entries(options.path ?? {}).filter(([, value]) => value !== undefined && value !== null);
    const pathValues = Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
    return send({ method, path, pathValues, queryJson: toJson(options.query) }, options, { json: true });
  };
  const fetchPath = (path: string, options: FetchOptions, flags: object): Promise<RawResult<never>> => {
    const own = headerPairs(options.headers).map(([name, value]): [string, string] => [name.toLowerCase(), value]);
    const headers = { accept: options.accept, ...Object.fromEntries(own) };
    return send({ method: options.method, path }, { ...options, headers }, flags);
  };
  return {
    request,
    get: (route, options) => request("get", route, options),
    post: (route, options) => request("post", route, options),
    put: (route, options) => request("put", route, options),
    patch: (route, options) => request("patch", route, options),
    delete: (route, options) => request("delete", route, options),
    fetchJson: (path, options = {}) => fetchPath(path, options, { json: true, orError: true }),
    fetchRaw: async (path, options = {}) => (await fetchPath(path, options, {})).raw,
  };
}
