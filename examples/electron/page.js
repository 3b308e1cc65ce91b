const { agent } = window;
const element = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent }, more);

agent.onState(({ messages, activeTools, lastError }) => {
  const said = messages.flatMap(({ role, parts }) =>
    parts.map((part) => element("p", `${role}: ${part.text ?? `${part.name} (${part.status})`}`)),
  );
  const questions = activeTools
    .filter((tool) => tool.permissionRequestId)
    .flatMap(({ name, args, permissionRequestId }) => [
      element("pre", `${name} ${JSON.stringify(args, null, 2)}`),
      element("button", "Allow", { onclick: () => agent.answer(permissionRequestId, true) }),
      element("button", "Deny", { onclick: () => agent.answer(permissionRequestId, false) }),
    ]);
  document.querySelector("main").replaceChildren(...said, ...questions, lastError?.message ?? "");
});

document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  agent.send(event.target.text.value);
  event.target.reset();
};
