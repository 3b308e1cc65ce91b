import { clientLimits } from "./client.js";
import { engineLimits } from "./engine.js";
import { fileLimits } from "./files.js";
import { serverLimits } from "./server.js";

/** Each has the size that the docs state, and what makes the job for a size. A job that is refused or cut throws. */
export const limits = { ...clientLimits, ...fileLimits, ...engineLimits, ...serverLimits };
