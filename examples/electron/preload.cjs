const { contextBridge, ipcRenderer } = require("electron");

contextBridge.exposeInMainWorld("agent", {
  send: (text) => ipcRenderer.send("agent:send", text),
  answer: (id, isApproved) => ipcRenderer.send("agent:answer", id, isApproved),
  // The event would hand the page all of `ipcRenderer`.
  onState: (show) => void ipcRenderer.on("agent:state", (_, state) => show(state)),
});
