// What both entries do with a checked view, whatever runs their network.
//
// A player is `{ weigh, random }`, and may have a `pace` for the solver. `weigh(view)` gives the
// network's opinion, or a promise of it: `moves`, each with its `probability` and `value`; the
// round's `payoffs`; `odds`, by which a value v means a winning chance of odds[0] + v * odds[1];
// and in the last deal `factors`, its guess at the other hands.

import { bestBy } from "../game/choosing.mjs";
import { isSolved, solve } from "../search/solver.mjs";
import { moveAt } from "./dial.mjs";
import { solvedSensibly } from "./sensible.mjs";

/** What `hard` thinks of a view. */
export async function assessView(view, player) {
  const weighed = await player.weigh(view);
  const moves = isSolved(view)
    ? solvedSensibly(view, await solve(view, weighed, player), weighed.odds)
    : weighed.moves;
  const { move, value } = bestBy("probability", moves);
  const chance = Math.min(1, Math.max(0, weighed.odds[0] + (value || 0) * weighed.odds[1]));
  return { move, chance, moves };
}

export async function chooseMove(view, strength, player) {
  const think = (seen) => assessView(seen, player).then(({ move }) => move);
  return moveAt(strength, view, think, player.random);
}
