import type { BackupJobRecord, ChatTransferJobRecord, JobWaitOptions, MemoryJobRecord } from "../../generated/api.js";
import type { RequestOptions } from "../calls.js";
import type { TavernClient } from "./client.js";
import { Connection } from "./connection.js";

interface Jobs {
  backupJobs: BackupJobRecord;
  chatTransferJobs: ChatTransferJobRecord;
  memoryJobs: MemoryJobRecord;
}

export interface WaitForJobOptions<Job> extends JobWaitOptions, RequestOptions {
  jobId: string;
  /** Called with the job each time that it has changed, the last time too. */
  onProgress?: ((job: Job) => void) | undefined;
}

/** Gives the job once it has succeeded. Otherwise it rejects with `job_failed`, `job_cancelled` or `job_stalled`. */
export async function waitForJob<Resource extends keyof Jobs>(
  client: TavernClient,
  resource: Resource,
  options: WaitForJobOptions<Jobs[Resource]>,
): Promise<Jobs[Resource]> {
  const { jobId, intervalMs, stallMs, onProgress } = options;
  const args = { resource, jobId, wait: { intervalMs, stallMs } };
  const message = (_: string, jobs: unknown): void => (jobs as Jobs[Resource][]).forEach((job) => onProgress?.(job));
  const request = { command: { kind: "job" }, args, options, listener: { message, isLasting: true } };
  return (await Connection.of(client).start(request).result) as Jobs[Resource];
}
