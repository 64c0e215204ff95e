// What both entries do with a checked view, whatever runs their network.
//
// A player is `{ bot, weigh, random }`. `bot` has its level's settings. `weigh(view)` is a generator,
// as steps.mjs describes them, of the network's opinion: `moves`, each with its `probability` and
// `value`; the round's `payoffs`, by this side's points and the other's; `odds`, by which a value v
// means a winning chance of odds[0] + v * odds[1]; and in the last deal `factors`, its guess at the
// other hands.

import { bestBy } from "../game/choosing.mjs";
import { isSolved, solve } from "../search/solver.mjs";
import { moveAt } from "./dial.mjs";
import { solvedSensibly } from "./sensible.mjs";

/** What the player thinks of a view, at full strength. */
export function* assessView(view, player) {
  const weighed = yield* player.weigh(view);
  let { moves } = weighed;
  if (isSolved(view)) {
    moves = yield* solve(view, weighed, player);
    if (player.bot.sensible) moves = solvedSensibly(view, moves, weighed.odds);
  }
  const { move, value } = bestBy("probability", moves);
  const chance = Math.min(1, Math.max(0, weighed.odds[0] + (value || 0) * weighed.odds[1]));
  return { move, chance, moves };
}

export function* chooseMove(view, player) {
  function* think(seen) {
    return (yield* assessView(seen, player)).move;
  }
  return yield* moveAt(player.bot.strength, view, think, player.random);
}
