// Answers requests as exports do, and says how long each took. Each line of standard input is
// {where, entry, requests: [{view, options, assess}]}, and gets one line with a list of answers.
// `where` is an export's folder, for Node, or the address of the web table's server, for Chromium.
// `entry` is "createBot" or "loadBot".

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

async function answerAll({ runtime, folder, model, entry, requests }) {
  const kept = (globalThis.kept ??= { bots: {} }); // Loading a bot takes a second or two.
  kept.state = 1;
  const random = () => (kept.state = (kept.state * 48271) % 2147483647) / 2147483647;
  async function load() {
    if (entry === "createBot") return (await import(`${folder}/index.mjs`)).createBot({ random });
    const [ort, { loadBot }] = [await import(runtime), await import(`${folder}/bot.mjs`)];
    ort.env.wasm.numThreads = 1;
    return loadBot(ort, model, { random });
  }
  const bot = (kept.bots[`${entry} ${folder}`] ??= await load());
  const answers = [];
  for (const { view, options, assess } of requests) {
    const started = performance.now();
    const answer = await (
      assess ? bot.assess(view, options) : bot.choose(view, options).then((move) => ({ move }))
    ).catch((error) => ({ error: `${error.name}: ${error.message}` }));
    answers.push({ ...answer, milliseconds: performance.now() - started });
  }
  return JSON.stringify(answers);
}

/** The first release's loadBot takes no `file:` URL, so `by_path` is for that. */
function inNode({ where, entry, requests, by_path }) {
  const [folder, path] = [pathToFileURL(where).href, `${where}/policy.onnx`];
  const model = by_path ? path : pathToFileURL(path);
  return answerAll({ runtime: "onnxruntime-web", folder, model, entry, requests });
}

async function inChromium({ where: url, entry, requests }) {
  const { blankPageAt, withChromium } = await import("./chromium.mjs");
  return withChromium(async (browser) => {
    const page = await blankPageAt(browser, url);
    const [runtime, folder] = [`${url}ort/ort.wasm.min.mjs`, `${url}bot`];
    const task = JSON.stringify({ runtime, folder, model: "bot/policy.onnx", entry, requests });
    return page.evaluate(`(${answerAll})(JSON.parse(${JSON.stringify(task)}))`);
  });
}

for await (const line of createInterface({ input: process.stdin })) {
  const task = JSON.parse(line);
  const answered = (task.where.startsWith("http:") ? inChromium : inNode)(task);
  console.log(await answered.catch((error) => JSON.stringify({ failure: error.stack })));
}
