// Plays random matches with the web table's rules, and prints every step as JSON.
//
//   node random_matches.mjs MATCH_MODULE MATCHES

import { pathToFileURL } from "node:url";

const { dealIfDue, finishRound, movesIn, newMatch, play, viewOf } = await import(
  pathToFileURL(process.argv[2])
);

let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

const steps = [];
for (let match = 0; match < Number(process.argv[3]); match++) {
  let position = newMatch(11);
  position.rules.last_card_shkobba = match % 2 === 0;
  while (position) {
    const legal = movesIn(position);
    const move = legal[Math.floor(Math.random() * legal.length)];
    const after = dealIfDue(play(position, move));
    const ending = finishRound(after);
    steps.push({ position, view: viewOf(position), legal, move, after, ending });
    position = ending ? ending.next : after;
  }
}
console.log(JSON.stringify(steps));
