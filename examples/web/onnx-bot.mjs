// Stands in for bot/index.mjs when an export has no createBot, as that of a model of your own.
// serve.mjs puts it there. A copy of the table needs it for no other export.

import * as ort from "../ort/ort.wasm.min.mjs";
import * as library from "./bot.mjs";

export * from "./bot.mjs";

export const STRENGTHS = null; // loadBot has levels, and no dial between them.

ort.env.wasm.numThreads = 1;
const bot = await library.loadBot(ort, new URL("policy.onnx", import.meta.url).href);

/** An export of version 1 has no dial, and refuses the names of the rules that came later. */
function readable(view) {
  const { win_by, cut, queen_is_eight, ...rules } = view.rules;
  return library.STRENGTHS ? view : { ...view, rules };
}

export const createBot = () => ({
  choose: (view, options) => bot.choose(readable(view), options),
  assess: (view) => bot.assess(readable(view)),
});
