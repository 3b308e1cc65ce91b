const { run, digest, churn } = await import(new URL("workloads/index.js", process.argv[2]));

process.on("message", async (task) => {
  if (task.churnAt) {
    await churn(task.churnAt).then(() => globalThis.gc());
    return process.send({ pid: process.pid, heap: process.memoryUsage().heapUsed });
  }
  const before = process.cpuUsage();
  const time = await run(task);
  const { user, system } = process.cpuUsage(before);
  process.send({ cpu: (user + system) / 1000, time, digest: await digest() });
});
process.on("disconnect", () => process.exit());
