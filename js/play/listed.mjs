// Keeping a bot to the moves that a view's `legal` lists. A checked view has them as `allowed`, which
// is null if they are all the legal moves. It is the twin of Python's listed.py.

import { sum } from "../game/cards.mjs";
import { bestBy } from "../game/choosing.mjs";
import { areAlike } from "../game/kinds.mjs";

/** The move if it is allowed, or else the same in other plain suits if that is. */
export function listedAs({ allowed }, move) {
  if (!allowed || allowed.includes(move)) return move;
  return allowed.find((other) => areAlike(move, other));
}

/** The allowed ones of some assessed moves. If the bot gave them no probability, values decide. */
export function amongListed(view, moves) {
  if (!view.allowed) return moves;
  const kept = moves
    .map((each) => ({ ...each, move: listedAs(view, each.move) }))
    .filter(({ move }) => move);
  if (!kept.some(({ probability }) => probability)) bestBy("value", kept).probability = 1;
  const total = sum(kept.map(({ probability }) => probability));
  return kept.map((each) => ({ ...each, probability: each.probability / total }));
}
