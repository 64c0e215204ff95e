// Plays random matches as the web table deals them, and prints their records as JSON.
//
//   node random_matches.mjs MATCH_MODULE MATCHES

import { pathToFileURL } from "node:url";

const module = pathToFileURL(process.argv[2]);
const { newMatch, positionOf, withMove, withRound } = await import(module);
const { viewOf } = await import(new URL("bot/index.mjs", module));

let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

const records = Array.from({ length: Number(process.argv[3]) }, (_, number) => {
  let match = newMatch({ players: number % 2 ? 4 : 2, cut: number % 3 > 0 });
  for (;;) {
    const { ending } = positionOf(match);
    if (ending && ending.winner !== null) return { ...match, winner: ending.winner };
    if (ending) match = withRound(match);
    const { legal } = viewOf(match);
    match = withMove(match, legal[Math.floor(Math.random() * legal.length)]);
  }
});
console.log(JSON.stringify(records));
