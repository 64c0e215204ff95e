// How a seat plays that does not search, as in agents/search/rules_of_thumb.py. Sets are packed.

import { POINT } from "python:shkobba_agents.features.estimates";
import { FEAR } from "python:shkobba_agents.search.rules_of_thumb";
import { worth } from "../features/estimates.mjs";
import { sum } from "../game/cards.mjs";
import { lowestCard, lowestValue } from "../game/kinds.mjs";
import { packedMoves, takesOf } from "./alphabeta.mjs";

/** What a move's capture is worth, in hundredths of a point. */
export const gainOf = (table, { card, taken }) => taken && worth(card) + worth(taken) + POINT * (taken === table);

const tableAfter = (table, { card, taken }) => (taken ? table - taken : table + card);

/** What `make()` gives, made once for each pair of keys. */
function once(known, first, second, make) {
  if (!known.has(first)) known.set(first, new Map());
  const inner = known.get(first);
  if (!inner.has(second)) inner.set(second, make());
  return inner.get(second);
}

/** The move that gains most, less what it offers a next seat that holds `held` of the `size` cards in `pool`. */
function simpleMove(table, hand, pool, size, held, offers) {
  let [best, bestScore] = [null, -Infinity];
  for (const move of packedMoves(hand, table)) {
    const left = tableAfter(table, move);
    let offered = 0;
    for (let rest = pool; rest; rest -= lowestCard(rest)) {
      const card = lowestCard(rest);
      const gains = () => takesOf(left, lowestValue(card)).map((taken) => gainOf(left, { card, taken }));
      offered += once(offers, left, card, () => Math.max(...gains()));
    }
    const score = gainOf(table, move) * size - FEAR * held * offered;
    const isHigher = score === bestScore && move.card === best.card && move.taken > best.taken;
    if (score > bestScore || isHigher) [best, bestScore] = [move, score];
  }
  return best;
}

/** A function from the hands by seat and a move on this table, to that move and the three simple replies. */
export function simpleLinesFor({ seat, hand_sizes }, start) {
  const offers = new Map();
  const chosen = new Map(); // By the moves so far, since a seat's move depends only on those and its hand.
  return (hands, move) => {
    const [line, sizes] = [[move], [...hand_sizes]];
    let [table, unplayed, key] = [start, sum(hands), ""];
    for (let ahead = 1; ahead < 4; ahead++) {
      const [last, mover] = [line[ahead - 1], (seat + ahead) % 4];
      [table, unplayed, key] = [tableAfter(table, last), unplayed - last.card, `${key} ${last.card}:${last.taken}`];
      sizes[(mover + 3) % 4] -= 1;
      const [hand, size, held] = [hands[mover], sum(sizes) - sizes[mover], sizes[(mover + 1) % 4]];
      line.push(once(chosen, key, hand, () => simpleMove(table, hand, unplayed - hand, size, held, offers)));
    }
    return line;
  };
}
