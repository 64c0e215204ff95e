// The codes, and each view's assessment. The argument is an export's folder.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { REASONS, createBot } = await import(pathToFileURL(`${process.argv[2]}/index.mjs`));

const [bot, assessed] = [createBot(), []];
for (const view of JSON.parse(readFileSync(0, "utf8"))) {
  assessed.push(await bot.assess(view));
}
console.log(JSON.stringify({ codes: REASONS, assessed }));
