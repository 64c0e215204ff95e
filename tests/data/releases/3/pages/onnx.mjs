import * as ort from "onnxruntime-web";
import { loadBot } from "./bot.mjs";

const bot = await loadBot(ort, "policy.onnx"); // a URL, in Node also a path, or the file's bytes

const view = {
  seat: 0, turn: 0, starter: 0, scores: [0, 0], shkobbas: [0, 0],
  hand: ["2c", "7d", "10h"], table: ["3s", "4h", "8c", "9d"],
  piles: [[], []], last_capturer: null, hand_sizes: [3, 3], deck_size: 30,
};
console.log(await bot.choose(view)); // "7d:3s+4h"
console.log(await bot.choose(view, { level: "easy" }));
await bot.release();
