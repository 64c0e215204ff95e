// The last deal, solved: exactly with two players, and over sampled worlds with four.

import { CARDS, cardsOf, sum, unseenIn, valueOf } from "../game/cards.mjs";
import { bestBy } from "../game/choosing.mjs";
import { kindOf, pack, unitOf } from "../game/kinds.mjs";
import { TEN_DIAMONDS } from "python:shkobba_agents.payoffs";
import { countIn, DIAMONDS, leadsOf, MAX_SHKOBBAS, tally } from "../game/rules.mjs";
import { everyHand, lastWorlds } from "./worlds.mjs";

const POSITIONS_A_MOVE = 2e7; // Ends the search of a table more crowded than play can make one.

export const isSolved = ({ deck_size }) => deck_size === 0;

/**
 * The moves with their mean values over ways to deal the unseen cards, all cards then being known.
 * With two players there is one such world, so the values are exact.
 */
export function* solve(view, { moves, payoffs, factors }, { bot, random }) {
  const worlds =
    view.rules.players === 2
      ? lastWorlds(view, 1, null, random)
      : lastWorlds(view, bot.solver_worlds, bot.guesses && factors, random);
  const search = searchFor(view, payoffs, POSITIONS_A_MOVE / worlds.length / moves.length);
  const weights = sum(worlds.map(({ weight }) => weight));
  const solved = moves.map(({ move }) => ({ move, probability: 0, value: 0 }));
  while (worlds.length) {
    const { hands, weight } = worlds.pop();
    hands[view.seat] = pack(view.hand);
    for (const each of solved) each.value += (weight / weights) * search(view, hands, each.move);
    yield;
  }
  bestBy("value", solved).probability = 1;
  return solved;
}

/** A function from the end of the fifth deal to the mean value of all the last deals after it. */
export function lastDealsFor(root, payoffs) {
  const [search, known] = [searchFor(root, payoffs, POSITIONS_A_MOVE), new Map()];
  return (end) => {
    const key = [pack(end.table), end.piles.map(pack), end.shkobbas, end.last_capturer].join();
    if (!known.has(key)) {
      const cards = unseenIn({ ...end, hand: [] });
      const [dealt, pool] = [{ ...end, hand_sizes: [3, 3] }, pack(cards)];
      let [total, deals] = [0, 0];
      for (const { hand, ways } of everyHand(cards, 3)) {
        total += ways * search(dealt, [pack(hand), pool - pack(hand)]);
        deals += ways;
      }
      known.set(key, total / deals);
    }
    return known.get(key);
  };
}

const KINDS = CARDS.filter((card) => /[dh]/.test(card)).map((card) => {
  return { value: valueOf(card), unit: unitOf(card), mask: kindOf(card), tally: tally([card]) };
});

const KIND_BY_BIT = KINDS.flatMap((kind) => (kind.mask === kind.unit ? [kind] : [kind, kind]));
const topKind = (set) => KIND_BY_BIT[31 - Math.clz32(set)];

/** The ways to make up a total from a packed table, with no kind below the first. */
function packedSums(table, total, first) {
  const sums = [];
  for (let index = first; index < 2 * total; index++) {
    const { value, unit, mask, tally } = KINDS[index];
    if (!(table & mask)) continue;
    if (value === total) sums.push({ set: unit, tally });
    for (const rest of packedSums(table - unit, total - value, index)) {
      sums.push({ set: unit + rest.set, tally: tally + rest.tally });
    }
  }
  return sums;
}

/**
 * A function that gives the root seat's value by alpha-beta search, from a view, the packed hands
 * and perhaps a first move. After `mostPositions` it ends its line, and goes by what it has seen.
 */
function searchFor(root, payoffs, mostPositions) {
  const { players, last_card_shkobba, ten_diamonds_wins } = root.rules;
  const [us, everything] = [root.seat % 2, tally(CARDS)];
  const known = Array.from({ length: 11 }, () => new Map());
  let start, piles, shkobbas, hands, nodesLeft;

  function capturesOf(table, value) {
    const reachable = table & ((1 << (3 * value)) - 1);
    let captures = known[value].get(reachable);
    if (!captures) {
      captures = packedSums(table, value, 2 * (value - 1)); // An equal card comes first.
      if (!captures.length) captures = packedSums(table, value, 0);
      known[value].set(reachable, (captures = captures.length ? captures : [null]));
    }
    return captures;
  }

  const payoff = (own, other) => payoffs[own * (TEN_DIAMONDS + 1) + other];
  const outright = (side) => (side === us ? payoff(TEN_DIAMONDS, 0) : payoff(0, TEN_DIAMONDS));
  const winsOutright = (pile) => ten_diamonds_wins && countIn(pile, DIAMONDS) === 10;

  function finalValue(capturer) {
    // The last capturer has all that the other side has not, since the leftovers go to it.
    const own = capturer === us ? everything - piles[1 - us] : piles[us];
    const other = capturer === 1 - us ? everything - piles[us] : piles[1 - us];
    if (winsOutright(own) || winsOutright(other)) return outright(capturer);
    let ours = Math.min(shkobbas[us], MAX_SHKOBBAS);
    let theirs = Math.min(shkobbas[1 - us], MAX_SHKOBBAS);
    for (const lead of leadsOf(own, other)) {
      if (lead > 0) ours += 1;
      if (lead < 0) theirs += 1;
    }
    return payoff(ours, theirs);
  }

  /** `left` counts the cards in all the hands, and `taken` is null if the card stays. */
  function afterMove(seat, left, table, capturer, card, taken, alpha, beta) {
    const side = seat % 2;
    const won = taken ? taken.tally + card.tally : 0;
    const rest = taken ? table - taken.set : table + card.unit;
    const shkobba = rest === 0 && (left > 1 || last_card_shkobba) ? 1 : 0;
    const last = taken ? side : capturer;
    if (winsOutright(piles[side] + won)) return outright(side);

    hands[seat] -= card.unit;
    piles[side] += won;
    shkobbas[side] += shkobba;
    const next = (seat + 1) % players;
    const value =
      left === 1 ? finalValue(last) : bestValue(next, left - 1, rest, last, alpha, beta);
    hands[seat] += card.unit;
    piles[side] -= won;
    shkobbas[side] -= shkobba;
    return value;
  }

  function bestValue(seat, left, table, capturer, alpha, beta) {
    const own = seat % 2 === us;
    for (let untried = hands[seat]; untried;) {
      const card = topKind(untried);
      untried &= ~card.mask;
      for (const taken of capturesOf(table, card.value)) {
        const value = afterMove(seat, left, table, capturer, card, taken, alpha, beta);
        if (own) alpha = Math.max(alpha, value);
        else beta = Math.min(beta, value);
        if (alpha >= beta || --nodesLeft <= 0) return own ? alpha : beta;
      }
    }
    return own ? alpha : beta;
  }

  return (view, world, move) => {
    if (start !== view) [start, piles, shkobbas] = [view, view.piles.map(tally), [...view.shkobbas]];
    [hands, nodesLeft] = [world, mostPositions];
    const [left, table] = [sum(view.hand_sizes), pack(view.table)];
    const capturer = view.last_capturer ?? -1;
    if (!move) return bestValue(view.seat, left, table, capturer, -Infinity, Infinity);
    const [played, ...cards] = cardsOf(move);
    const taken = cards.length ? { set: pack(cards), tally: tally(cards) } : null;
    const card = topKind(pack([played]));
    return afterMove(view.seat, left, table, capturer, card, taken, -Infinity, Infinity);
  };
}
