// Lets expert search a view by a clock that gains a millisecond at each look, and prints how long
// that took and the longest that other work had to wait.
//
//   node clockwork.mjs FOLDER OPTIONS < VIEW

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { seeded } from "./matches.mjs";

const { createBot } = await import(pathToFileURL(`${process.argv[2]}/index.mjs`));
const view = await json(process.stdin);

let [now, served, longestWait, done] = [0, 0, 0, false];
Date.now = () => now++;
(function otherWork() {
  [longestWait, served] = [Math.max(longestWait, now - served), now];
  if (!done) setImmediate(otherWork);
})();

const bot = createBot({ random: seeded(1), ...JSON.parse(process.argv[3]) });
await bot.assess(view, { level: "expert" });
done = true;
console.log(JSON.stringify({ took: now, longest_wait: Math.max(longestWait, now - served) }));
