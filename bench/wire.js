// What the server sends.

const TOKENS = {
  English: 'The| rain| has| not| let| up|.| "|Come| in|,"| she| says|,| and| moves| the| lantern|.\n\n'.split("|"),
  Chinese: "雨|还|没有|停|。|“|进来|吧|，|”|她|说着|，|把|灯笼|挪了|挪|🏮|。\n\n".split("|"),
};

export const tokens = (language, count, from = 0) =>
  Array.from({ length: count }, (_, index) => TOKENS[language][(from + index) % TOKENS[language].length]);

export const event = (name, data) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

const id = (kind, number) => `${kind}_${String(number).padStart(16, "0")}`;

export function session(language) {
  const data = {
    id: id("ses", 1),
    title: tokens(language, 6).join(""),
    status: "active",
    character_binding: null,
    user_binding: null,
    preset_id: id("pre", 1),
    regex_profile_id: null,
    worldbook_profile_id: null,
    model_provider: "openai",
    model_name: "inn-1",
    model_params: { temperature: 0.8 },
    prompt_mode: "native",
    metadata: { pinned_at: 1767225600000 },
    created_at: 1767225600000,
    updated_at: 1767225600001,
  };
  return { data };
}

/** 200 floors in about 600 KB. The server sends each message three times. */
export function timeline(language) {
  const floor = (number) => {
    const page = (pageNo, kind, role, length) => {
      const content = tokens(language, length, number).join("");
      const messages = [{ id: id("msg", 2 * number + pageNo), seq: 0, role, content, content_format: "text" }];
      return { id: id("pag", 2 * number + pageNo), page_no: pageNo, page_kind: kind, version: 1, messages };
    };
    const pages = [page(0, "input", "user", 15), page(1, "output", "assistant", language === "English" ? 146 : 140)];
    return {
      id: id("flo", number),
      floor_no: number,
      state: "committed",
      token_in: 900 + number,
      token_out: 120,
      created_at: 1767225600000 + number,
      pages: pages.map(({ version, messages, ...rest }) => ({ ...rest, is_active: true, version, messages })),
      active_pages: pages,
      active_page: null,
      messages: pages.flatMap(({ messages }) => messages),
      page_count: 2,
    };
  };
  const floors = Array.from({ length: 200 }, (_, number) => floor(number));
  return {
    data: { session_id: id("ses", 1), branch_id: "main", floors },
    meta: { total: 200, limit: 200, offset: 0, has_more: false },
  };
}

export const run = (text) => ({
  floor_id: "f1",
  run_id: id("run", 1),
  run_type: "respond",
  status: "running",
  phase: "page_generating",
  public_phase: "generating",
  phase_seq: text.length,
  attempt_no: 1,
  started_at: 1767225600000,
  updated_at: 1767225600001,
  completed_at: null,
  pending_output: { temp_id: id("tmp", 1), attempt_no: 1, state: "streaming", text, started_at: 1, updated_at: 2 },
  verifier: null,
  error: null,
});

/** A timeline of one floor, with this reply. */
export function savedTurn(reply) {
  const { data } = timeline("English");
  const [floor] = data.floors;
  floor.messages[1].content = reply;
  return { data: { ...data, floors: [floor] }, meta: { total: 1, limit: 200, offset: 0, has_more: false } };
}
