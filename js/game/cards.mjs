// Cards and moves as text: "7d", "7d:3s+4h".

/** The 40 cards, in the order that gives them their numbers in policy.onnx. */
export const CARDS = Object.freeze(
  Array.from({ length: 40 }, (_, number) => `${(number >> 2) + 1}${"dhsc"[number & 3]}`),
);

export const NUMBERS = new Map(CARDS.map((card, number) => [card, number]));
export const CUT_MOVES = ["keep", "throw"];

export const valueOf = (card) => (NUMBERS.get(card) >> 2) + 1;
export const isDiamond = (card) => card.endsWith("d");
export const sorted = (cards) => [...cards].sort((a, b) => NUMBERS.get(a) - NUMBERS.get(b));
export const without = (cards, others) => cards.filter((card) => !others.includes(card));
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const unseenIn = (view) => without(CARDS, view.hand.concat(view.table, ...view.piles));
export const moveOf = (card, taken) => (taken.length ? `${card}:${taken.join("+")}` : card);
export const cardsOf = (move) => move.split(/[:+]/);
