// Stands in for bot/index.mjs when an export has no createBot: one of the first release, or of a
// model of your own. serve.mjs puts it there. A copy of the table needs it for no other export.

import * as ort from "../ort/ort.wasm.min.mjs";
import { loadBot } from "./bot.mjs";

export * from "./bot.mjs";

export const STRENGTHS = null; // loadBot has levels, and no dial between them.

ort.env.wasm.numThreads = 1;
const bot = await loadBot(ort, new URL("policy.onnx", import.meta.url).href);

export const createBot = () => bot;
