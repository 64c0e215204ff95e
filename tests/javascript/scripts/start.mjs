// Measures each entry's start in a fresh Chromium, and prints the figures as JSON: milliseconds
// from the import to the first move, and the megabytes that the page's process has gained by then
// and after more moves. Standard input has the views.
//
//   node start.mjs TABLE_ADDRESS RUNS

import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { blankPageAt, withChromium } from "./chromium.mjs";

const [url, runs] = process.argv.slice(2);
const views = await json(process.stdin);

const ENTRIES = {
  async createBot() {
    return (await import("/bot/index.mjs")).createBot();
  },
  async loadBot() {
    const modules = [import("/ort/ort.wasm.min.mjs"), import("/bot/bot.mjs")];
    const [ort, { loadBot }] = await Promise.all(modules);
    ort.env.wasm.numThreads = 1;
    return loadBot(ort, "/bot/policy.onnx");
  },
};

async function megabytesOfPages(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const ids = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
  return kilobytes.trim().split(/\s+/).reduce((all, each) => all + each * 1024e-6, 0);
}

async function measure(browser, entry) {
  const page = await blankPageAt(browser, url);
  await page.evaluate(`globalThis.views = ${JSON.stringify(views)}; null`);
  await page.waitForTimeout(1500); // The browser has then finished its own start.
  const before = await megabytesOfPages(browser);
  const milliseconds = await page.evaluate(`(async () => {
    const started = performance.now();
    globalThis.bot = await ({ ${ENTRIES[entry]} }).${entry}();
    await bot.choose(views[0]);
    return performance.now() - started;
  })()`);
  const first = (await megabytesOfPages(browser)) - before;
  await page.evaluate("(async () => { for (const view of views) await bot.choose(view); })()");
  const later = (await megabytesOfPages(browser)) - before;
  if (entry === "createBot") {
    await page.evaluate(`(async () => {
      for (const view of views.filter((_, n) => n % 5 === 0))
        await bot.choose(view, { level: "expert" });
    })()`);
  }
  return { milliseconds, first, later, expert: (await megabytesOfPages(browser)) - before };
}

const figures = { createBot: [], loadBot: [] };
for (let run = 0; run < Number(runs); run++) {
  for (const entry of Object.keys(figures)) {
    figures[entry].push(await withChromium((browser) => measure(browser, entry)));
  }
}
console.log(JSON.stringify(figures));
