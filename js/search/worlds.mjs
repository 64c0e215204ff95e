// Worlds: ways to deal the cards that a seat has not seen, as a packed hand for each seat.

import { GUESSED_A_WORLD } from "python:shkobba_agents.search.beliefs";
import { unseenIn } from "../game/cards.mjs";
import { lowestCard, lowestValue, pack, unitOf } from "../game/kinds.mjs";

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

/** Each hand of `size` of some sorted cards, with the `ways` to deal it but for plain suits. */
export function everyHand(cards, size) {
  const hands = new Map();
  function extend(hand, from, key) {
    if (hand.length === size) {
      if (!hands.has(key)) hands.set(key, { hand, ways: 0 });
      hands.get(key).ways += 1;
      return;
    }
    for (let index = from; index < cards.length; index++) {
      extend([...hand, cards[index]], index + 1, key + unitOf(cards[index]));
    }
  }
  extend([], 0, 0);
  return [...hands.values()];
}

/**
 * Up to `size` distinct worlds of the last deal, each with the other seats' `hands` and a `weight`.
 * `factors` may say how much likelier each of those seats, from the next on, is to hold each value.
 */
export function lastWorlds(view, size, factors, random) {
  const sizes = view.hand_sizes.map((held, seat) => (seat === view.seat ? 0 : held));
  const unseen = unseenIn(view);
  const deal = dealerOf(unseen, sizes, random);
  const draws = factors ? GUESSED_A_WORLD * size : size;
  const distinct = new Map(
    Array.from({ length: draws }, deal).map((hands) => [hands.join(), hands]),
  );

  // A world weighs its chance over its chance to be drawn, which is exact if all are drawn.
  const anyOne =
    (orderings(pack(unseen)) * product(sizes.map(factorial))) / factorial(unseen.length);
  const worlds = [...distinct.values()].map((hands) => {
    const chance = anyOne / product(hands.map(orderings));
    const guess = factors ? chanceBy(factors, hands, view.seat) : 1;
    return { hands, weight: (guess * chance) / (1 - (1 - chance) ** draws) };
  });
  return worlds.length > size ? thinned(worlds, size, random) : worlds;
}

const product = (numbers) => numbers.reduce((all, number) => all * number, 1);
const factorial = (number) => (number > 1 ? number * factorial(number - 1) : 1);

/** In how many ways the cards of a packed set can change places with others of their kind. */
function orderings(set) {
  let ways = 1;
  for (let rest = set; rest; rest >>= 3) ways *= factorial((rest & 7) >> 1);
  return ways;
}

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
