// Alpha-beta search of the last deal, with every card known.
//
// A search meets the same few tables and hands again and again. So each becomes an object that links
// to what follows it, and the rules are asked once for each link.

import { TEN_DIAMONDS } from "python:shkobba_env.outcomes";
import { CARDS, cardsOf, sum, valueOf } from "../game/cards.mjs";
import { kindOf, pack, summing, unitOf } from "../game/kinds.mjs";
import { DIAMONDS, HAYYA, MAX_SHKOBBAS, SEVENS, SIXES, tally } from "../game/rules.mjs";

const KINDS = CARDS.filter((card) => /[dh]/.test(card)).map((card) => {
  return { value: valueOf(card), unit: unitOf(card), mask: kindOf(card) };
});

const tallyOf = summing((value, isDiamond) => tally([value + (isDiamond ? "d" : "h")]));

/** The sets that make up a total from a packed table, with no kind below the first. */
function sumsFrom(table, total, first) {
  const sums = [];
  for (let index = first; index < 2 * total; index++) {
    const { value, unit, mask } = KINDS[index];
    if (!(table & mask)) continue;
    if (value === total) sums.push(unit);
    else for (const rest of sumsFrom(table - unit, total - value, index)) sums.push(unit + rest);
  }
  return sums;
}

/** What a card of this value may take from a packed table; just 0 if it stays there. */
export function takesOf(table, value) {
  const equal = sumsFrom(table, value, 2 * (value - 1));
  const takes = equal.length ? equal : sumsFrom(table, value, 0);
  return takes.length ? takes : [0];
}

/** The legal moves of a packed hand, each with its `card` and what it has `taken`, packed. */
export const packedMoves = (hand, table) =>
  KINDS.filter(({ mask }) => hand & mask).flatMap(({ value, unit }) =>
    takesOf(table, value).map((taken) => ({ card: unit, taken })),
  );

export function packedMove(move) {
  const [card, ...taken] = cardsOf(move);
  return { card: unitOf(card), taken: pack(taken) };
}

/**
 * A function from a view, the packed hands by seat and perhaps the first packed moves, to the payoff of
 * the root's side. `spare` is how often a card may try a further capture, which ends the search of
 * a table more crowded than play can make.
 */
export function searchFor(root, payoffs) {
  const { players, last_card_shkobba, ten_diamonds_wins } = root.rules;
  const us = root.seat % 2;
  const ourParity = (root.starter + us) % 2; // That of the cards in the hands, at this side's turns.
  const [tables, lists] = [new Map(), new Map([[0, null]])];
  let spare, shown, start;

  function tableOf(set) {
    if (!tables.has(set)) tables.set(set, { set, tally: tallyOf(set), steps: KINDS.map(() => null) });
    return tables.get(set);
  }

  function stepOf(table, card, taken, next) {
    const to = tableOf(taken ? table.set - taken : table.set + card);
    return { to, won: taken && tallyOf(taken) + tallyOf(card), sweeps: to.set ? 0 : 1, next };
  }

  /** The first of a linked list of what a kind of card can do on a table. */
  function stepsFrom(table, kind) {
    const { value, unit } = KINDS[kind];
    const link = (next, taken) => stepOf(table, unit, taken, next);
    return (table.steps[kind] = takesOf(table.set, value).reduce(link, null));
  }

  /** A hand as a linked list of its kinds, the highest first, each with the `rest` of the hand. */
  function listOf(set) {
    if (!lists.has(set)) {
      const link = (next, { unit, mask }, kind) => (set & mask ? { kind, rest: listOf(set - unit), next } : next);
      lists.set(set, KINDS.reduce(link, null));
    }
    return lists.get(set);
  }

  /** `pile` is this side's tally, and `shkobbas` has the other side's in its low byte. */
  function payoffOf(pile, shkobbas) {
    const diamonds = (pile >> DIAMONDS) & 63;
    if (ten_diamonds_wins && (diamonds === 0 || diamonds === 10)) {
      return payoffs[diamonds ? TEN_DIAMONDS * (TEN_DIAMONDS + 1) : TEN_DIAMONDS];
    }
    const cards = pile & 63;
    const hayya = (pile >> HAYYA) & 1;
    const barmila = 8 * ((pile >> SEVENS) & 63) + (pile >> SIXES) - 18;
    let own = (shkobbas >> 8 < MAX_SHKOBBAS ? shkobbas >> 8 : MAX_SHKOBBAS) + hayya;
    let other = ((shkobbas & 255) < MAX_SHKOBBAS ? shkobbas & 255 : MAX_SHKOBBAS) + 1 - hayya;
    own += (cards > 20 ? 1 : 0) + (diamonds > 5 ? 1 : 0) + (barmila > 0 ? 1 : 0);
    other += (cards < 20 ? 1 : 0) + (diamonds < 5 ? 1 : 0) + (barmila < 0 ? 1 : 0);
    return payoffs[own * (TEN_DIAMONDS + 1) + other];
  }

  /** The value of a step, with `left` cards in the hands before it. `a` is the next seat's hand. */
  function valueAfter(step, left, a, b, c, rest, pile, shkobbas, captured, alpha, beta) {
    let hand;
    for (;;) {
      // Forced moves take a turn of this loop each, which is quicker than a call.
      const isOurs = (left & 1) === ourParity;
      if (step.won) {
        captured = isOurs;
        if (isOurs) pile += step.won;
        if (step.sweeps && (left > 1 || last_card_shkobba)) shkobbas += isOurs ? 256 : 1;
      }
      if (--left === 0) return payoffOf(captured ? pile + step.to.tally : pile, shkobbas);
      hand = a;
      a = players === 2 ? rest : b;
      b = c;
      c = rest;
      if (hand.next) break;
      const forced = step.to.steps[hand.kind] || stepsFrom(step.to, hand.kind);
      if (forced.next) break;
      step = forced;
      rest = hand.rest;
    }
    return valueAt(step.to, left, hand, a, b, c, pile, shkobbas, captured, alpha, beta);
  }

  function valueAt(table, left, hand, a, b, c, pile, shkobbas, captured, alpha, beta) {
    const isOurs = (left & 1) === ourParity;
    for (let pass = 0; pass < 2; pass++) {
      for (let card = hand; card; card = card.next) {
        let step = table.steps[card.kind] || stepsFrom(table, card.kind);
        if (step.won ? pass : !pass) continue; // Captures come first, since they cut soonest.
        do {
          const value = valueAfter(step, left, a, b, c, card.rest, pile, shkobbas, captured, alpha, beta);
          if (isOurs && value > alpha) alpha = value;
          if (!isOurs && value < beta) beta = value;
          if (alpha >= beta) return isOurs ? alpha : beta;
        } while ((step = step.next) && spare-- > 0);
      }
    }
    return isOurs ? alpha : beta;
  }

  return (view, hands, line = [], captures = Infinity) => {
    if (shown !== view) {
      const shkobbas = 256 * view.shkobbas[us] + view.shkobbas[1 - us];
      const [table, pile] = [tableOf(pack(view.table)), tally(view.piles[us])];
      start = { table, pile, shkobbas, left: sum(view.hand_sizes), captured: view.last_capturer === us };
    }
    [shown, spare] = [view, Math.min(captures, 1e9) | 0];
    let { table, left, pile, shkobbas, captured } = start;
    let seat = view.seat;
    if (line.length > 1) hands = [...hands];
    for (let index = 0; index < line.length - 1; index++, left--, seat = (seat + 1) % players) {
      const step = stepOf(table, line[index].card, line[index].taken, null);
      if (step.won) captured = seat % 2 === us;
      if (step.won && captured) pile += step.won;
      if (step.sweeps) shkobbas += captured ? 256 : 1;
      hands[seat] -= line[index].card;
      table = step.to;
    }
    const move = line[line.length - 1];
    const own = listOf(hands[seat] - (move ? move.card : 0));
    const a = listOf(hands[(seat + 1) % players]);
    const b = listOf(hands[(seat + 2) % players]);
    const c = listOf(hands[(seat + 3) % players]);
    if (!move) return valueAt(table, left, own, a, b, c, pile, shkobbas, captured, -Infinity, Infinity);
    const step = stepOf(table, move.card, move.taken, null);
    return valueAfter(step, left, a, b, c, own, pile, shkobbas, captured, -Infinity, Infinity);
  };
}
