// The rules as the package offers them to an app. They read cards and rules as a view's are read,
// and answer in numbers. They do not check that a move is legal or a position possible.

import { HOUSE_RULES } from "export:settings";
import { list } from "./fields.mjs";
import { readCard, readMove } from "./notation.mjs";
import {
  legalMoves as listMoves,
  playCard as play,
  roundResult as score,
  winnerAt as winnerBy,
} from "./rules.mjs";
import { rulesOf } from "./view.mjs";

export function legalMoves(hand, table, rules) {
  const cards = cardsBy(rulesOf({ rules }));
  return listMoves(cards(hand), cards(table));
}

export function playCard(position, move) {
  const read = readPosition(position);
  return { ...play(read, readMove(move, read.rules)), rules: position.rules };
}

export const roundResult = (position) => score(readPosition(position));

export const winnerAt = (scores, target = HOUSE_RULES.target, winBy = HOUSE_RULES.win_by) =>
  winnerBy(scores, target, winBy);

/** A card that is face down is null. */
const cardsBy = (rules) => list((text) => (text === null ? null : readCard(text, rules)), 0, 40);

function readPosition(position) {
  const [rules, { turn, table, piles }] = [rulesOf(position), position];
  const cards = cardsBy(rules);
  const hands = position.hands.map((hand, seat) => (seat === turn ? cards(hand) : hand));
  return { ...position, rules, hands, table: cards(table), piles: piles.map(cards) };
}
