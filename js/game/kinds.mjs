// Sets of cards as integers, for the code that meets too many of them for text.
//
// Hearts, spades and clubs score alike, so there are 20 kinds of card, and a set packs into 30
// bits: for each value, one for the diamond and two that count the others. Sets then join by + and
// part by -.

import { CARDS, cardsOf, isDiamond, valueOf } from "./cards.mjs";

const UNITS = new Map(
  CARDS.map((card) => [card, (isDiamond(card) ? 1 : 2) << (3 * (valueOf(card) - 1))]),
);

/** The set of one card. */
export const unitOf = (card) => UNITS.get(card);

export function pack(cards) {
  let set = 0;
  for (let index = 0; index < cards.length; index++) set += UNITS.get(cards[index]);
  return set;
}

/** Whether two card moves differ at most in hearts, spades and clubs. */
export function areAlike(move, other) {
  const [cards, others] = [cardsOf(move), cardsOf(other)];
  return unitOf(cards[0]) === unitOf(others[0]) && pack(cards) === pack(others);
}

export const ALL_CARDS = pack(CARDS);
export const SEVEN_OF_DIAMONDS = unitOf("7d");

/** The cards of a set that have this value, from 1 to 10. */
export const ofValue = (set, value) => set & (7 << (3 * value - 3));

export function countOf(set, value) {
  const bits = (set >> (3 * value - 3)) & 7;
  return (bits >> 1) + (bits & 1);
}

export const hasDiamond = (set, value) => (set >> (3 * value - 3)) & 1;

/** The bits of a set that count the cards of this one's kind. */
export const kindOf = (card) => (isDiamond(card) ? 1 : 3) * unitOf(card);

const lowestBit = (set) => 31 - Math.clz32(set & -set);

export const lowestValue = (set) => ((lowestBit(set) / 3) | 0) + 1;

/** The lowest card of a set that is not empty. A diamond is below the other suits. */
export function lowestCard(set) {
  const bit = lowestBit(set);
  return 1 << (bit % 3 === 2 ? bit - 1 : bit);
}

/** A function that adds up a whole number for each card of a set, in three look-ups. */
export function summing(numberOf) {
  const sums = new Int32Array(3 * 1024);
  for (let third = 0; third < 3; third++) {
    for (let place = 0; place < 10; place++) {
      const bit = 10 * third + place;
      const cards = bit % 3 === 2 ? 2 : 1;
      const number = cards * numberOf(Math.floor(bit / 3) + 1, bit % 3 === 0);
      const first = 1024 * third;
      for (let lower = 0; lower < 1 << place; lower++) {
        sums[first + (1 << place) + lower] = sums[first + lower] + number;
      }
    }
  }
  return (set) => sums[set & 1023] + sums[1024 + ((set >> 10) & 1023)] + sums[2048 + (set >> 20)];
}

/** Bit v is set if a card of value v can capture on this table. */
export function sumsOf(table) {
  let sums = 1;
  for (let rest = table; rest; rest -= lowestCard(rest)) sums |= sums << lowestValue(rest);
  return sums & 0b11111111110;
}
