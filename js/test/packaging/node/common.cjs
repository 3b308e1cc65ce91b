const { createTavernClient } = require("tavern-kit");
const { resolveUsage } = require("@tavern/client-helpers");

const client = createTavernClient({ baseUrl: process.env.SERVER });
client.sessions.respondStream({ sessionId: "s1", message: "Hello" }).then(({ generatedText }) => {
  console.log(client.backend, generatedText, resolveUsage({ totalTokens: 3 }).totalTokens);
});
