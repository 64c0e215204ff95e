// The last deal, solved: exactly with two players, and over weighed worlds with four.

import { CAPTURES_A_TURN, GOLDEN, GUESS_SHARE, PARTS, SIMPLE_SHARE, SIMPLE_TABLE, STAKE, TELLING_CARDS } from "python:shkobba_agents.search.deduction";
import { sum, unseenIn } from "../game/cards.mjs";
import { bestBy } from "../game/choosing.mjs";
import { pack } from "../game/kinds.mjs";
import { packedMove, searchFor } from "./alphabeta.mjs";
import { deduce, listedWorlds, spreadOver } from "./deduction.mjs";
import { simpleLinesFor } from "./rules-of-thumb.mjs";
import { chanceBy, handsFrom } from "./worlds.mjs";

export const isSolved = ({ deck_size }) => deck_size === 0;

/**
 * The moves with their mean values over ways to deal the unseen cards, all cards then being known.
 * With two players there is one such world, so the values are exact.
 */
export function* solve(view, { moves, payoffs, factors }, { bot, deadline }) {
  const guessAt = (hands) => (bot.guesses && hands.length > 2 ? chanceBy(factors, hands, view.seat) : 1);
  const listed = listedWorlds(view, pack(view.hand), pack(unseenIn(view)));
  for (const world of listed) world.weight *= guessAt(world.hands);
  yield;

  // In an order of which any beginning is a fair sample, since the deadline may cut it short.
  const waiting = spreadOver(listed, bot.solver_worlds)
    .map((world, index) => ({ ...world, turn: (index * GOLDEN) % 1 }))
    .sort((one, other) => one.turn - other.turn);
  const [search, packed] = [searchFor(view, payoffs), moves.map(({ move }) => packedMove(move))];
  const captures = CAPTURES_A_TURN / (moves.length * waiting.length + bot.deduction);
  const valueIn = (then, hands, line) => ((then.seat + view.seat) % 2 ? -1 : 1) * search(then, hands, line, captures);
  const isDeduced = bot.deduction && view.rules.players === 4;
  const isMixed = isDeduced && sum(view.hand_sizes) > 5 && view.table.length <= SIMPLE_TABLE;
  const simpleLine = simpleLinesFor(view, pack(view.table));
  const valuesIn = (hands) =>
    packed.map((move) => {
      const value = valueIn(view, hands, [move]);
      return isMixed ? value + SIMPLE_SHARE * (valueIn(view, hands, simpleLine(hands, move)) - value) : value;
    });
  const worlds = [];
  for (const { hands, weight } of waiting) {
    worlds.push({ hands, weight, values: valuesIn(hands) });
    if ((yield) >= deadline) break;
  }

  const meanOf = (figure) =>
    sum(worlds.map(({ weight, values }) => weight * figure(values))) / sum(worlds.map(({ weight }) => weight));
  const means = () => moves.map((_, row) => meanOf((values) => values[row]));
  const stake = meanOf((values) => Math.max(...values)) - Math.max(...means());
  const budget = (bot.deduction * Math.min(PARTS, Math.floor(stake / STAKE))) / PARTS;
  if (budget > 0 && sum(view.hand_sizes) <= TELLING_CARDS) {
    const chanceOf = yield* deduce(view, valueIn, budget, deadline);
    for (const world of chanceOf ? worlds : []) {
      world.weight *= chanceOf(world.hands) * guessAt(world.hands) ** (GUESS_SHARE - 1);
    }
  }
  const solved = means().map((value, row) => ({ move: moves[row].move, probability: 0, value: Math.fround(value) }));
  bestBy("value", solved).probability = 1;
  return solved;
}

/** A function from the end of the fifth deal to the mean value of all the last deals after it. */
export function lastDealsFor(root, payoffs) {
  const [search, known] = [searchFor(root, payoffs), new Map()];
  return (end) => {
    const key = [pack(end.table), end.piles.map(pack), end.shkobbas, end.last_capturer].join();
    if (!known.has(key)) {
      const [dealt, pool] = [{ ...end, hand_sizes: [3, 3] }, pack(unseenIn({ ...end, hand: [] }))];
      let [total, deals] = [0, 0];
      for (const { set, ways } of handsFrom(pool, 3)) {
        total += ways * search(dealt, [set, pool - set]);
        deals += ways;
      }
      known.set(key, total / deals);
    }
    return known.get(key);
  };
}
