// A turn's legal moves, and the reason why another move is not one, in the words that Python has.

import { cardsOf, CUT_MOVES, sorted, sum, valueOf, without } from "./cards.mjs";
import { legalMoves } from "./rules.mjs";

const MOST_LISTED = 6;

export const legalIn = ({ hand, table, deck_size }) =>
  deck_size === 40 ? [...CUT_MOVES] : legalMoves(hand, table);

/** A sentence that says why a move cannot be made in a view, or null if it can. */
export function whyNot({ turn, hand, table, deck_size }, move) {
  const isCut = CUT_MOVES.includes(move);
  if (deck_size === 40) {
    return isCut
      ? null
      : `${move} cannot be played: the round opens with the cut, so keep or throw.`;
  }
  if (isCut) return `${move} cannot be played: the cut has been made, so play a card.`;
  const [card, ...taken] = cardsOf(move);
  if (!hand.includes(card)) return `${card} is not in the hand of seat ${turn}, whose turn it is.`;
  const legal = legalMoves([card], table);
  if (legal.includes(move)) return null;
  if (!taken.length) {
    const captures = [...legal.slice(0, MOST_LISTED), ...(legal.length > MOST_LISTED ? ["…"] : [])];
    return `${card} cannot stay on the table: a card that can capture must (${captures.join(" or ")}).`;
  }

  const cannot = (reason) => `${card} cannot take ${taken.join("+")}: ${reason}.`;
  const [[absent], total] = [without(taken, table), sum(taken.map(valueOf))];
  if (absent) return cannot(`${absent} is not on the table`);
  if (total !== valueOf(card)) return cannot(`that makes ${total}, not ${valueOf(card)}`);
  const equal = sorted(table).find((other) => valueOf(other) === total);
  return cannot(`${equal} is on the table, and an equal card comes first`);
}
