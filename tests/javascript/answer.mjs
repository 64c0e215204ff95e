// Reads a JSON list of {view, level}, and prints what an export answers to each and how fast.
//
//   node answer.mjs FOLDER    in Node
//   node answer.mjs URL       in Chromium, from the web table's server

import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

async function answerAll({ runtime, module, model, requests }) {
  const [ort, { loadBot }] = [await import(runtime), await import(module)];
  ort.env.wasm.numThreads = 1;
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const bot = await loadBot(ort, model, { random });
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

async function inNode(folder, requests) {
  const module = pathToFileURL(`${folder}/bot.mjs`).href;
  const model = await readFile(`${folder}/policy.onnx`);
  return answerAll({ runtime: "onnxruntime-web", module, model, requests });
}

async function inChromium(url, requests) {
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

const where = process.argv[2];
console.log(
  await (where.startsWith("http:") ? inChromium : inNode)(where, await json(process.stdin)),
);
