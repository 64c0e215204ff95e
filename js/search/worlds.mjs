// Worlds: ways to deal the cards that a seat has not seen, as a packed hand for each seat.

import { kindOf, lowestCard, lowestValue, pack, unitOf } from "../game/kinds.mjs";

/** A function that deals hands of these sizes from some cards, uniformly. */
export function dealerOf(cards, sizes, random) {
  const pool = cards.map(unitOf);
  return () => {
    let left = pool.length;
    return sizes.map((size) => {
      let hand = 0;
      for (let drawn = 0; drawn < size; drawn++) {
        const place = Math.floor(random() * left--);
        const card = pool[place];
        pool[place] = pool[left];
        pool[left] = card;
        hand += card;
      }
      return hand;
    });
  };
}

/** Each packed `set` of `size` cards from a packed pool, lowest first, with the `ways` to deal it. */
export function handsFrom(pool, size) {
  const hands = [];
  function extend(set, rest, missing, ways) {
    if (!missing) hands.push({ set, ways });
    while (missing && rest) {
      const card = lowestCard(rest);
      const mask = card & DIAMOND_BITS ? card : 3 * card;
      const left = (rest & mask) / card;
      extend(set + card, rest - card, missing - 1, (ways * left) / ((set & mask) / card + 1));
      rest &= ~mask;
    }
  }
  extend(0, pool, size, 1);
  return hands;
}

const DIAMOND_BITS = 0o1111111111;

/** The same from some sorted cards. Each `hand` has the lowest cards of its kinds. */
export const everyHand = (cards, size) =>
  handsFrom(pack(cards), size).map(({ set, ways }) => {
    const hand = cards.filter((card) => set & kindOf(card) && (set -= unitOf(card)) >= 0);
    return { hand, ways };
  });

export function chanceBy(factors, hands, seat) {
  let chance = 1;
  for (let ahead = 1; ahead < hands.length; ahead++) {
    for (let rest = hands[(seat + ahead) % hands.length]; rest; rest -= lowestCard(rest)) {
      chance *= factors[10 * ahead + lowestValue(rest) - 11];
    }
  }
  return chance;
}

/** Systematic resampling: evenly spaced marks along the weights, from a random start. */
export function thinned(worlds, size, random) {
  const spacing = worlds.reduce((total, { weight }) => total + weight, 0) / size;
  let reached = random();
  const marked = worlds.map(({ hands, weight }) => {
    const before = Math.floor(reached);
    reached += weight / spacing;
    return { hands, weight: Math.floor(reached) - before };
  });
  return marked.filter(({ weight }) => weight);
}
