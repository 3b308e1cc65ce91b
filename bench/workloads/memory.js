import { readFileSync } from "node:fs";

/** A figure of a process's memory from Linux's /proc: `VmRSS` is what is resident, and `VmHWM` its peak. */
export const memoryMib = (pid, figure = "VmRSS") =>
  new RegExp(`${figure}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;
