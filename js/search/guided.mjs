// What the searches share: they start from the network's policy, and leave it for a gain.

import { bestBy } from "../game/choosing.mjs";
import { withProbabilities } from "../network/network.mjs";

/** The likeliest move, and then those that the critic puts at most `within` points behind it. */
export function closeCalls(moves, within) {
  const usual = bestBy("logit", moves);
  const isClose = (each) => each !== usual && usual.value - each.value <= (within ?? Infinity);
  return [usual, ...moves.filter(isClose)];
}

/**
 * The moves after a search, which `found` a `value` and a `gain` for some, the usual one first.
 * The others are never played, and stay as far from the usual move as the critic says.
 */
export function searched(moves, found, anchor) {
  if (!found.length) return moves;
  const shift = found[0].value - found[0].move.value;
  return withProbabilities(
    moves.map((each) => {
      const known = found.find(({ move }) => move === each);
      const { value, gain } = known ?? { value: each.value + shift, gain: -Infinity };
      return { move: each.move, logit: each.logit + gain / anchor, value };
    }),
  );
}
