// Plays random matches with the web table's rules, and prints every step as JSON.
//
//   node random_matches.mjs MATCH_MODULE MATCHES

import { pathToFileURL } from "node:url";

const { endingOf, movesIn, newMatch, positionOf, viewOf } = await import(
  pathToFileURL(process.argv[2])
);

let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

const steps = [];
for (let played = 0; played < Number(process.argv[3]); played++) {
  for (let match = newMatch({ players: played % 2 ? 4 : 2, target: 11 }); match;) {
    const position = positionOf(match);
    const legal = movesIn(position);
    const move = legal[Math.floor(Math.random() * legal.length)];
    match.moves.push(move);
    const after = positionOf(match);
    const ending = endingOf(after);
    steps.push({ position, view: viewOf(position), legal, move, after, ending });
    if (ending) match = ending.winner === null && newMatch(match, match.round + 1, ending.scores);
  }
}
console.log(JSON.stringify(steps));
