// An export as a `cmd:` bot: one view a line on standard input, and one answer a line.
//
//   shkobba export hard --out build/bot && npm ci
//   shkobba eval "cmd:node examples/export_bot.mjs build/bot hard" pimc

import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import * as ort from "onnxruntime-web";

const [folder = "build/bot", level = "hard"] = process.argv.slice(2);
const { loadBot } = await import(pathToFileURL(resolve(folder, "bot.mjs")));

ort.env.wasm.numThreads = 1;
const bot = await loadBot(ort, resolve(folder, "policy.onnx"), { level });

for await (const line of createInterface({ input: process.stdin })) {
  if (!line.trim()) continue;
  try {
    console.log(JSON.stringify({ move: await bot.choose(JSON.parse(line.trim())) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
