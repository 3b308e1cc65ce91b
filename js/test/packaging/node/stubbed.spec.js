import { createTavernClient } from "tavern-kit";
import { expect, test, vi } from "vitest";
import { reactive, ref } from "vue";

test("a stubbed fetch sees the request, and Vue's proxies serve as the client and its arguments", async () => {
  const { client } = reactive({ client: createTavernClient({ baseUrl: "http://127.0.0.1:9" }) });
  const fetch = vi.fn(async () => Response.json({ data: { id: "s1", created_at: 1 } }));
  vi.stubGlobal("fetch", fetch);
  vi.useFakeTimers();

  const form = reactive({ title: ref("Inn"), metadata: { someTags: ["a"] } });
  expect(await client.sessions.create(form)).toMatchObject({ id: "s1", createdAt: 1 });
  const [url, { method, body }] = fetch.mock.calls[0];
  expect([url, method]).toEqual(["http://127.0.0.1:9/sessions", "POST"]);
  expect(JSON.parse(body)).toEqual({ title: "Inn", metadata: { someTags: ["a"] } });
});
