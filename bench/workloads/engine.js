import { inTurn } from "./client.js";

const LIBRARIES = { kit: "kit", ai: "ai", "@openai/agents": "agents" };

/** Each library is loaded only by the process that measures it, and by no page. */
const load = (name) => import(new URL(`engines/${LIBRARIES[name]}.js`, import.meta.url).href);

function workload(title, target, model, count) {
  const peer = async (baseUrl, name) => {
    const { converse } = await load(name);
    return inTurn(count, () => converse(`${baseUrl}/v1`, model));
  };
  return {
    title,
    targets: { Node: target },
    peers: ["ai", "@openai/agents"],
    kit: (_, baseUrl) => peer(baseUrl, "kit"),
    peer,
  };
}

export const engineWorkloads = {
  deltas: workload("a model's reply of 20,000 deltas, 3 times", "12× CPU", "deltas", 3),
  padded: workload("the same, each padded differently as OpenAI's are", "12× CPU", "padded", 3),
  loop: workload("a tool loop of 20 steps, 20 times", "3× time", "loop", 20),
};
