const { run, digest } = await import(new URL("workloads/index.js", process.argv[2]));

process.on("message", async (task) => {
  const before = process.cpuUsage();
  const time = await run(task);
  const { user, system } = process.cpuUsage(before);
  process.send({ cpu: (user + system) / 1000, time, digest: await digest() });
});
process.on("disconnect", () => process.exit());
