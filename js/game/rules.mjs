// The rules: legal moves, playing a card, and scoring. They trust their input.

import { MAX_SHKOBBAS, ROUND_MOVES } from "python:shkobba_env.engine.records";
import { cardsOf, isDiamond, moveOf, sorted, sum, valueOf, without } from "./cards.mjs";

export { MAX_SHKOBBAS, ROUND_MOVES };

const SIDES = [0, 1];

export const hasTenDiamonds = (pile) => pile.filter(isDiamond).length === 10;

export function legalMoves(hand, table) {
  function sums(pool, missing) {
    if (missing === 0) return [[]];
    return pool.flatMap((card, index) => {
      if (valueOf(card) > missing) return [];
      return sums(pool.slice(index + 1), missing - valueOf(card)).map((rest) => [card, ...rest]);
    });
  }
  const inOrder = sorted(table);
  return sorted(hand).flatMap((card) => {
    const equal = inOrder.filter((other) => valueOf(other) === valueOf(card));
    const captures = sums(equal.length ? equal : inOrder, valueOf(card));
    return captures.length ? captures.map((taken) => moveOf(card, taken)) : [card];
  });
}

export function playCard(position, move) {
  const [card, ...taken] = cardsOf(move);
  const { rules, turn } = position;
  const [hands, piles, shkobbas] = [
    [...position.hands],
    [...position.piles],
    [...position.shkobbas],
  ];
  let { table, last_capturer } = position;
  hands[turn] = without(hands[turn], [card]);
  const lastCard = isPlayedOut({ hands, deck: position.deck });
  if (taken.length) {
    const side = (last_capturer = turn % 2);
    table = without(table, taken);
    piles[side] = [...piles[side], ...taken, card];
    const shkobba = table.length === 0 && (rules.last_card_shkobba || !lastCard);
    if (shkobba) shkobbas[side] += 1;
  } else {
    table = [...table, card];
  }
  if (lastCard && last_capturer !== null) {
    piles[last_capturer] = [...piles[last_capturer], ...table];
    table = [];
  }
  const next = (turn + 1) % rules.players;
  return { ...position, hands, table, piles, shkobbas, last_capturer, turn: next };
}

const isPlayedOut = ({ hands, deck }) => !deck.length && hands.every((hand) => !hand.length);

/** Those of a view's moves that were made in this deal. */
export function movesOfDeal({ rules, moves, hand_sizes }) {
  const made = 3 * rules.players - sum(hand_sizes);
  return moves.slice(Math.max(0, moves.length - made));
}

// A tally is five counts of some cards in one integer, six bits each. The first is of them all.
export const [DIAMONDS, HAYYA, SEVENS, SIXES] = [6, 12, 18, 24];
export const countIn = (counts, place) => (counts >> place) & 63;

export function tally(cards) {
  const counts = (card) =>
    1 +
    (isDiamond(card) << DIAMONDS) +
    ((card === "7d") << HAYYA) +
    ((valueOf(card) === 7) << SEVENS) +
    ((valueOf(card) === 6) << SIXES);
  return sum(cards.map(counts));
}

/** How far one pile's tally leads another's for karta, dinari, hayya and barmila. */
export function leadsOf(first, second) {
  const lead = (place) => countIn(first, place) - countIn(second, place);
  return [lead(0), lead(DIAMONDS), lead(HAYYA), lead(SEVENS) || lead(SIXES)];
}

export function roundResult(position) {
  const { rules, piles, shkobbas } = position;
  const outright = rules.ten_diamonds_wins ? piles.findIndex(hasTenDiamonds) : -1;
  if (outright >= 0) {
    const points = SIDES.map((side) => (side === outright ? 10 : 0));
    const nobody = { karta: null, dinari: null, hayya: null, barmila: null };
    return { points, shkobbas, ...nobody, ten_diamonds: outright };
  }
  if (!isPlayedOut(position)) return null;

  const leader = (lead) => (lead === 0 ? null : Number(lead < 0));
  const [karta, dinari, hayya, barmila] = leadsOf(...piles.map(tally)).map(leader);
  const winners = { karta, dinari, hayya, barmila };
  const won = (side) => Object.values(winners).filter((winner) => winner === side).length;
  const points = SIDES.map((side) => shkobbas[side] + won(side));
  return { points, shkobbas, ...winners, ten_diamonds: null };
}

export function winnerAt([first, second], target, winBy = 1) {
  const decided = Math.max(first, second) >= target && Math.abs(first - second) >= winBy;
  return decided ? Number(second > first) : null;
}
