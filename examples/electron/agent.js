import { createSession, createSessionView } from "tavern-kit/engine";

const LONGEST_MESSAGE = 100_000;

/** Runs a session for one window, and gives the function that ends it. */
export async function connectAgent(contents, ipcMain, options) {
  const questions = new Map();
  const askUser = ({ permissionRequestId }, signal) =>
    new Promise((answer) => {
      questions.set(permissionRequestId, answer);
      signal.addEventListener("abort", () => questions.delete(permissionRequestId));
    });
  const session = await createSession({ ...options, permission: { askUser } });
  const view = createSessionView(session);
  const show = () => contents.send("agent:state", view.state);
  view.subscribe(show);
  contents.on("did-finish-load", show);

  // Any frame of any window can send on a channel, and can send anything.
  const listen = (channel, hear) =>
    ipcMain.on(channel, ({ senderFrame }, ...args) => senderFrame === contents.mainFrame && hear(...args));
  listen("agent:send", (text) => {
    if (typeof text !== "string" || !text.trim() || text.length > LONGEST_MESSAGE) return;
    view.appendUserMessage(text);
    session.send(text);
  });
  listen("agent:answer", (id, isApproved) => questions.get(id)?.(isApproved === true ? "allow" : "deny"));

  return () => {
    view.dispose();
    return session.closeAsync();
  };
}
