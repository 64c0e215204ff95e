// What an app does around a call: it cancels one, fakes its timers, or puts options in the view.
//
//   node calls.mjs FOLDER < VIEW

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { seeded } from "./matches.mjs";

const view = await json(process.stdin);
const realTimer = setTimeout;
globalThis.setTimeout = () => {}; // It is faked even before the import.
const { createBot } = await import(pathToFileURL(`${process.argv[2]}/index.mjs`));

const bot = createBot();
const outcome = (call) => call.catch((error) => error.name ?? error);
const endless = { level: "expert", worlds: 1e6 };
const controller = new AbortController();
realTimer(() => controller.abort("too slow"), 0);

async function moves(asked, options) {
  const [random, played] = [seeded(1), []];
  while (played.length < 40)
    played.push(await bot.choose({ ...view, ...asked }, { random, ...options }));
  return played;
}

const told = {
  cancelled: await outcome(bot.choose(view, { ...endless, signal: controller.signal })),
  cancelledBefore: await outcome(bot.assess(view, { signal: AbortSignal.abort() })),
  noSignal: await outcome(bot.choose(view, { signal: controller })),
  underFakeTimers: await bot.choose(view, { level: "expert", worlds: 256 }),
  asOption: await moves({}, { strength: 0 }),
  inView: await moves({ strength: 0, level: null }),
  overridden: await moves({ strength: 0 }, { level: "hard" }),
  badLevel: await outcome(bot.choose({ ...view, level: "pro" })),
};
console.log(JSON.stringify(told));
