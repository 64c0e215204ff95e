// The export's bot, as the tests' index.mjs. It notes the options of each move in `asked`, and
// lets a test set the hint, as `advice`, and the review, as `reviewed`, so that no test leans on
// the taste of one network. A move waits for the promise `thinking`, if there is one.

import * as real from "./real.mjs";

export * from "./real.mjs";

if (globalThis.document) await import("./clock.mjs");
globalThis.REASONS = real.REASONS;

export function createBot(options) {
  const bot = real.createBot(options);
  return {
    async choose(view, options) {
      (globalThis.asked ??= []).push(options);
      await globalThis.thinking;
      return bot.choose(view, options);
    },
    assess: async (view) => ({ ...(await bot.assess(view)), ...globalThis.advice }),
    review: async (...asked) => globalThis.reviewed ?? bot.review(...asked),
  };
}
