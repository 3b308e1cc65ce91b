import { createTavernClient, resolveUsage } from "tavern-kit";

const { totalTokens } = resolveUsage({ totalTokens: 3 });

export async function turn(baseUrl) {
  const client = createTavernClient({ baseUrl });
  const { generatedText } = await client.sessions.respondStream({ sessionId: "s1", message: "Hello" });
  return `${client.backend} ${generatedText} ${totalTokens}`;
}
