// An export as a `cmd:` bot: one view a line on standard input, and one answer a line.
//
//   shkobba export hard --out build/bot
//   shkobba eval "cmd:node examples/export_bot.mjs build/bot hard" pimc    # or a strength, like 40

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder = "build/bot", level] = process.argv.slice(2);
const options = /^[\d.]+$/.test(level) ? { strength: Number(level) } : { level };
const load = (name) => import(pathToFileURL(resolve(folder, name)));

/** A model of your own needs the ONNX runtime: run `npm ci`. */
async function start() {
  const entry = existsSync(resolve(folder, "lib/weights.mjs")) && (await load("index.mjs"));
  if (entry && entry.LEVELS.length) return entry.createBot(options);
  const [ort, { loadBot }] = [await import("onnxruntime-web"), await load("bot.mjs")];
  ort.env.wasm.numThreads = 1;
  return loadBot(ort, resolve(folder, "policy.onnx"), options);
}

const bot = await start();
for await (const line of createInterface({ input: process.stdin })) {
  if (!line.trim()) continue;
  try {
    console.log(JSON.stringify({ move: await bot.choose(JSON.parse(line.trim())) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
