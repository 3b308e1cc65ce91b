// Build the package with `cargo xtask build`, start a server with `cargo run -- serve`, then:
// node examples/node/main.js [URL]

import { createTavernClient } from "tavern-kit";

const client = createTavernClient({ baseUrl: process.argv[2] ?? "http://localhost:3000" });
const payload = { name: "Ira", description: "A smuggler who talks too much." };
const { session } = await client.imports.character({ payload });

const reply = client.sessions.respondStream({ sessionId: session.id, message: "What are you carrying?" });
for await (const event of reply) {
  if (event.type === "chunk") process.stdout.write(event.payload.chunk);
}
console.log(`\n(${(await reply).totalTokens} tokens)`);
