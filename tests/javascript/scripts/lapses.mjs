// Turns an export's dial for each of a JSON list of views, with no network behind it. It prints the
// move of a glance, or else the view that was thought about.
//
//   node lapses.mjs MODULE STRENGTH

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [dial, strength] = process.argv.slice(2);
const { moveAt } = await import(pathToFileURL(dial));

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const views = await json(process.stdin);
function* think({ piles, moves }) {
  return { piles, moves };
}
const lapseAt = (view) => moveAt(Number(strength), view, think, random).next().value;
console.log(JSON.stringify(views.map(lapseAt)));
