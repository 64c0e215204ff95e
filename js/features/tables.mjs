// What the look ahead looks up, in place of working it out.
//
// A card must take an equal one, so a table is nearly a set of values: ten bits, of which bit v
// stands for the value v + 1. In the look ahead, a `rank` is such a v.

import { A_CARD, A_SEVEN, A_SIX } from "python:shkobba_agents.features.estimates";

export const lowestRank = (ranks) => 31 - Math.clz32(ranks & -ranks);

/** The bits of a packed set that count the cards of this rank. */
export const ofRank = (rank) => 7 << (3 * rank);

/** By table: the sum of its values, and the cards that could capture on it, as a packed mask. */
export const SUMS = new Int8Array(1024);
export const CAPTORS = new Int32Array(1024);

/** By table and rank: the set that a card of that rank takes, and the cards that would take it. */
export const TAKES = new Int16Array(1024 * 10);
export const TAKERS = new Int32Array(1024 * 10);

function fillTakes() {
  const worths = new Int16Array(1024);
  const sums = [];
  for (let set = 1; set < 1024; set++) {
    const rank = lowestRank(set);
    SUMS[set] = SUMS[set & (set - 1)] + rank + 1;
    worths[set] = worths[set & (set - 1)] + A_CARD + (rank === 5 ? A_SIX : rank === 6 ? A_SEVEN : 0);
    if (SUMS[set] <= 10) sums.push(set);
  }
  // The last to be written wins: an equal card, else the sum of most worth, else the highest.
  const isSingle = (set) => Number((set & (set - 1)) === 0);
  sums.sort((a, b) => isSingle(a) - isSingle(b) || worths[a] - worths[b] || a - b);
  for (const taken of sums) {
    for (let table = taken; table < 1024; table = (table + 1) | taken) {
      TAKES[10 * table + SUMS[taken] - 1] = taken;
    }
  }
}

function fillTakers() {
  for (let table = 1; table < 1024; table++) {
    for (let rank = 0; rank < 10; rank++) {
      for (let taken = TAKES[10 * table + rank]; taken; taken &= taken - 1) {
        TAKERS[10 * table + lowestRank(taken)] |= ofRank(rank);
        CAPTORS[table] |= ofRank(rank);
      }
    }
  }
}

fillTakes();
fillTakers();

/** The chance that a hand of up to three cards, drawn from a pool, has a card of a part of it. */
export function chanceToHold(held, pool, part) {
  if (pool < held) return 1;
  const rest = pool - part;
  if (held === 1) return part / pool;
  if (held === 2) return 1 - (rest * (rest - 1)) / (pool * (pool - 1));
  return 1 - (rest * (rest - 1) * (rest - 2)) / (pool * (pool - 1) * (pool - 2));
}
