// What the seat to move knows, in the form in which the features and the reader take it.

import { LAID_INSTEAD, MISSED_PRIZE, TOOK_INSTEAD } from "python:shkobba_env.engine.records";
import { cardsOf, CUT_MOVES, moveOf, sum } from "../game/cards.mjs";
import {
  ALL_CARDS,
  ofValue,
  pack,
  SEVEN_OF_DIAMONDS,
  summing,
  sumsOf,
  unitOf,
} from "../game/kinds.mjs";
import { legalMoves, movesOfDeal } from "../game/rules.mjs";

/** How many cards a packed set has, and what their values add up to. */
export const sizeOf = summing(() => 1);
export const totalOf = summing((value) => value);

/**
 * A view with its sets packed. `piles` has this side's first, and `clues` runs by seats ahead.
 * `heldCut` is the cut card while it is turned up, or known to be in the starter's hand.
 */
export function turnOf(view) {
  const side = view.seat % 2;
  const hand = pack(view.hand);
  const table = pack(view.table);
  const piles = [pack(view.piles[side]), pack(view.piles[1 - side])];
  const heldCut = heldCutIn(view);
  const elsewhere = ALL_CARDS - hand - table - piles[0] - piles[1];
  const unseen = heldCut && !view.hand.includes(heldCut) ? elsewhere - unitOf(heldCut) : elsewhere;
  const inHands = sum(view.hand_sizes);
  const clues = cluesIn(view, table, inHands);
  return {
    view,
    atCut: view.deck_size === 40,
    inHands,
    hand,
    table,
    piles,
    heldCut,
    unseen,
    clues,
  };
}

export function heldCutIn({ rules, cut, seat, starter, table, piles }) {
  if (!cut?.card || cut.choice === "throw" || !(rules.cut_shown || seat === starter)) return null;
  const played = [table, ...piles].some((cards) => cards.includes(cut.card));
  return played ? null : cut.card;
}

/**
 * What each seat's known moves of this deal give away: the cards that it `played`, and for each way
 * of passing up a capture, the values that it `passed`. Bit v stands for value v.
 */
function cluesIn(view, tableNow, inHands) {
  const { players } = view.rules;
  const clues = view.hand_sizes.map(() => ({ played: 0, passed: [0, 0, 0] }));
  const moves = movesOfDeal(view);
  let table = tableNow;
  for (let back = 1; back <= moves.length; back++) {
    const cards = cardsOf(moves[moves.length - back]);
    const card = unitOf(cards[0]);
    const taken = pack(cards) - card;
    table += taken || -card;
    const clue = clues[-back & (players - 1)];
    clue.played += card;
    if (inHands + back <= players) continue; // A seat's last card leaves no hand to learn about.
    const others = ~(1 << totalOf(card));
    clue.passed[taken ? TOOK_INSTEAD : LAID_INSTEAD] |= sumsOf(table) & others;
    if (taken !== table && !(taken & SEVEN_OF_DIAMONDS)) {
      clue.passed[MISSED_PRIZE] |= prizeValues(table) & others;
    }
  }
  return clues;
}

/** Bit v is set if a card of value v would make a shkobba or take the seven of diamonds. */
function prizeValues(table) {
  let values = table && totalOf(table) <= 10 ? 1 << totalOf(table) : 0;
  if (table & SEVEN_OF_DIAMONDS) {
    values |= 1 << 7;
    const withTheSeven = sumsOf(table - SEVEN_OF_DIAMONDS) << 7;
    for (let value = 8; value <= 10; value++) {
      if (!ofValue(table, value)) values |= withTheSeven & (1 << value);
    }
  }
  return values;
}

/**
 * The legal moves, each with its `card` and what it has `taken`, packed. Of moves that differ only
 * in plain suits, that with the lowest cards is listed; but a shown cut card is played first.
 */
export function candidatesOf({ rules, cut, hand, table, deck_size }) {
  if (deck_size === 40)
    return CUT_MOVES.map((move) => ({ move, card: unitOf(cut.card), taken: 0 }));
  const shown = rules.cut_shown && hand.includes(cut?.card) ? cut.card : null;
  const candidates = [];
  for (const move of legalMoves(hand, table)) {
    const cards = cardsOf(move);
    const card = unitOf(cards[0]);
    const taken = pack(cards) - card;
    if (candidates.some((other) => other.card === card && other.taken === taken)) continue;
    const played = card === unitOf(shown) ? moveOf(shown, cards.slice(1)) : move;
    candidates.push({ move: played, card, taken });
  }
  return candidates;
}
