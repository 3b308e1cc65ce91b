export const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export const TEXT = "The rain 还没停, and she moves the lantern. ".repeat(10);

export const chatFile = (count) =>
  [{ character_name: "Ira" }, ...many(count, (at) => ({ name: "Ira", is_user: at % 2 === 0, mes: TEXT }))]
    .map((line) => JSON.stringify(line))
    .join("\n");

export const history = (count) => many(count, (at) => ({ role: at % 2 ? "assistant" : "user", content: TEXT }));

export async function turn({ createSession }, options, watch) {
  const session = await createSession(options);
  watch?.(session);
  session.send("Go");
  await session.idle();
  const last = session.history({ offset: session.history({ limit: 0 }).total - 2 }).messages;
  if (last.at(-1).role !== "assistant" || last.some(({ content }) => content[0].isError))
    throw new Error(JSON.stringify(last));
  session.close();
}
