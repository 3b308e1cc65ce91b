import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "rolldown";
import { openPage } from "./page.js";

/** All of the root entry, minified and gzipped, and the time from a page's import of it to its first answer. */
export async function reportDownload(project, baseUrl) {
  writeFileSync(new URL("all.js", project), 'export * from "tavern-kit";');
  const options = { cwd: fileURLToPath(project), input: "all.js", platform: "browser" };
  const { output } = await build({ ...options, output: { file: "kit.js", minify: true } });
  console.log(`\nDownload: ${(gzipSync(output[0].code).length / 1000).toFixed(1)} KB gzipped (target: 200).`);

  const times = [];
  while (times.length < 7) {
    const page = await openPage(baseUrl);
    const firstCall = async () => {
      const began = performance.now();
      const { createTavernClient } = await import("/kit.js");
      await createTavernClient({ baseUrl: "/English" }).sessions.getDetail({ sessionId: "s1" });
      return performance.now() - began;
    };
    times.push(await page.evaluate(firstCall));
    await page.close();
  }
  console.log(`Import and first call in a new page: ${times.toSorted((a, b) => a - b)[3].toFixed(0)} ms.`);
}
