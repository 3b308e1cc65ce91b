// The peer: fetch, eventsource-parser, JSON.parse and mapping by hand. It has no retries, time limits or checks.

import { createParser } from "eventsource-parser";

export async function getData(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return (await response.json()).data;
}

export async function getSession(baseUrl, sessionId) {
  const data = await getData(`${baseUrl}/sessions/${encodeURIComponent(sessionId)}`);
  return {
    id: data.id,
    title: data.title,
    status: data.status,
    characterBinding: data.character_binding,
    userBinding: data.user_binding,
    presetId: data.preset_id,
    regexProfileId: data.regex_profile_id,
    worldbookProfileId: data.worldbook_profile_id,
    modelProvider: data.model_provider,
    modelName: data.model_name,
    modelParams: data.model_params,
    promptMode: data.prompt_mode,
    metadata: data.metadata,
    createdAt: data.created_at,
    updatedAt: data.updated_at,
  };
}

const toMessage = (wire) => ({
  id: wire.id,
  seq: wire.seq,
  role: wire.role,
  content: wire.content,
  contentFormat: wire.content_format,
});

const toPage = (wire) => ({
  id: wire.id,
  pageNo: wire.page_no,
  pageKind: wire.page_kind,
  isActive: wire.is_active ?? true,
  version: wire.version,
  messages: wire.messages.map(toMessage),
});

const toFloor = (wire) => ({
  id: wire.id,
  floorNo: wire.floor_no,
  state: wire.state,
  tokenIn: wire.token_in,
  tokenOut: wire.token_out,
  createdAt: wire.created_at,
  pages: wire.pages.map(toPage),
  activePages: wire.active_pages.map(toPage),
  activePage: wire.active_page && toPage(wire.active_page),
  messages: wire.messages.map(toMessage),
  pageCount: wire.page_count,
});

export async function getTimeline(baseUrl, sessionId) {
  const data = await getData(`${baseUrl}/sessions/${encodeURIComponent(sessionId)}/timeline`);
  return { sessionId: data.session_id, branchId: data.branch_id, floors: data.floors.map(toFloor) };
}

/** What any client in a page must pay: it receives a turn's bytes, and looks at none. */
export async function receiveTurn(baseUrl, sessionId) {
  const response = await fetch(`${baseUrl}/sessions/${sessionId}/respond/stream`, { method: "POST", body: "{}" });
  for (const reader = response.body.getReader(); !(await reader.read()).done;);
}

/** Calls `onEvent(name, data)` for each event of a turn. */
export async function streamTurn(baseUrl, sessionId, message, onEvent) {
  const response = await fetch(`${baseUrl}/sessions/${encodeURIComponent(sessionId)}/respond/stream`, {
    method: "POST",
    headers: { accept: "text/event-stream", "content-type": "application/json" },
    body: JSON.stringify({ message }),
  });
  const parser = createParser({ onEvent: ({ event, data }) => onEvent(event, JSON.parse(data)) });
  const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
  for (let read; !(read = await reader.read()).done;) parser.feed(decoder.decode(read.value, { stream: true }));
}
