// A bot in JavaScript: it takes as many cards as it can, diamonds first.
//
//   shkobba eval "cmd:node examples/bot.mjs" greedy

import { createInterface } from "node:readline";

// A move is `keep`, `throw`, `4h` (the card stays) or `7d:3s+4h` (a capture).
function haul(move) {
  const cards = move.split(/[:+]/);
  const diamonds = cards.filter((card) => card.endsWith("d")).length;
  return cards.length > 1 ? cards.length + 1.5 * diamonds : -diamonds;
}

for await (const line of createInterface({ input: process.stdin })) {
  const view = JSON.parse(line);
  const move = view.legal.reduce((best, other) => (haul(other) > haul(best) ? other : best));
  console.log(JSON.stringify({ move }));
}
