// Takes a backup out to a file and back in, and prints how far each step raised the peak of memory, in MB.

import { createWriteStream, openAsBlob } from "node:fs";
import { pipeline } from "node:stream/promises";

const { createTavernClient } = await import(process.argv[2]);
const client = createTavernClient({ baseUrl: process.env.SERVER });
await (await client.backupJobs.downloadFile({ jobId: "small" })).arrayBuffer();

const peak = () => process.resourceUsage().maxRSS / 1000;
const before = peak();
await pipeline((await client.backupJobs.downloadFile({ jobId: "large" })).body, createWriteStream("backup.json"));
const out = peak() - before;
await client.backup.createRestoreJob({ data: await openAsBlob("backup.json") });
console.log(JSON.stringify({ out, back: peak() - before }));
