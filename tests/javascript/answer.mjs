// Answers requests as exports do, and says how long each took. Each line of standard input is
// {where, requests: [{view, level}]}, and gets one line with a list of answers. Without a level, the
// request is for `assess`. `where` is an export's folder, for Node, or the address of the web
// table's server, for Chromium.

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

async function answerAll({ runtime, module, model, requests }) {
  const [ort, { loadBot }] = [await import(runtime), await import(module)];
  ort.env.wasm.numThreads = 1;
  const kept = (globalThis.kept ??= { bots: {} }); // Loading a bot takes a second or two.
  kept.state = 1;
  const random = () => (kept.state = (kept.state * 48271) % 2147483647) / 2147483647;
  const bot = (kept.bots[module] ??= await loadBot(ort, model, { random }));
  const answers = [];
  for (const { view, level } of requests) {
    const started = performance.now();
    const answer = await (
      level ? bot.choose(view, { level }).then((move) => ({ move })) : bot.assess(view)
    ).catch((error) => ({ error: `${error.name}: ${error.message}` }));
    answers.push({ ...answer, milliseconds: performance.now() - started });
  }
  return JSON.stringify(answers);
}

/** The first release's loadBot takes no `file:` URL, so `by_path` is for that. */
function inNode({ where, requests, by_path }) {
  const [module, path] = [pathToFileURL(`${where}/bot.mjs`).href, `${where}/policy.onnx`];
  const model = by_path ? path : pathToFileURL(path);
  return answerAll({ runtime: "onnxruntime-web", module, model, requests });
}

async function inChromium({ where: url, requests }) {
  const { withChromium } = await import("./chromium.mjs");
  return withChromium(async (browser) => {
    const page = await browser.newPage();
    await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await page.goto(url);
    const [runtime, module] = [`${url}ort/ort.wasm.min.mjs`, `${url}bot/bot.mjs`];
    const task = JSON.stringify({ runtime, module, model: "bot/policy.onnx", requests });
    return page.evaluate(`(${answerAll})(JSON.parse(${JSON.stringify(task)}))`);
  });
}

for await (const line of createInterface({ input: process.stdin })) {
  const task = JSON.parse(line);
  const answered = (task.where.startsWith("http:") ? inChromium : inNode)(task);
  console.log(await answered.catch((error) => JSON.stringify({ failure: error.stack })));
}
