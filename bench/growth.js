// No feature's cost should grow much more than its input does.
import { openPage } from "./page.js";
import { printHead, printRow } from "./workloads/report.js";

export async function reportGrowth(project, baseUrl) {
  const print = (where, rows) => {
    printHead(where, "usual size", "ms", "ms at 10 times that", "growth");
    for (const row of rows) printRow(...row);
  };
  print("Node", await (await import(new URL("workloads/growth/node.js", project))).growth(baseUrl));
  const page = await openPage(baseUrl);
  print("browser", await page.evaluate(async (baseUrl) => (await import("/growth.js")).growth(baseUrl), baseUrl));
  await page.close();
}
