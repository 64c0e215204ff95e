// What both entries do with a checked view, whatever runs their network.
//
// A player is `{ bot, weigh, random }`, and perhaps has a `deadline`. `bot` has its level's settings.
// `weigh(view)` is a generator, as steps.mjs describes them, of the network's opinion: `moves`, each
// with its `probability` and `value`; the round's `payoffs`, by this side's points and the other's;
// `odds`, by which a value v means a winning chance of odds[0] + v * odds[1]; and in the last deal
// `factors`, its guess at the other hands.

import { sum } from "../game/cards.mjs";
import { bestBy } from "../game/choosing.mjs";
import { isSolved, solve } from "../search/solver.mjs";
import { moveAt, withoutHistory } from "./dial.mjs";
import { amongListed, listedAs } from "./listed.mjs";
import { solvedSensibly } from "./sensible.mjs";

/** Whether a bot leaves a view to the solver. */
export const solves = ({ solver }, view) =>
  isSolved(view) && (solver === "exact" ? view.rules.players === 2 : solver);

const temperatureOf = ({ sample, temperature }) => temperature ?? (sample ? 1 : null);

/** What the player thinks of a view, at full strength, and of those moves that the view allows. */
export function* assessView(view, player) {
  return summary(view, yield* opinionOf(view, player));
}

export function* chooseMove(view, player) {
  let opinion = null; // Of the view as it is, if the dial asks for that.
  function* think(seen) {
    const thought = yield* opinionOf(seen, player);
    if (seen === view) opinion = thought;
    return played(thought.moves, player);
  }
  const move = yield* moveAt(player.bot.strength, view, think, player.random);
  return listedAs(view, move) ?? summary(view, opinion ?? (yield* opinionOf(view, player))).move;
}

/** The likeliest of some assessed moves, or for a bot that samples, one drawn by its probability. */
export function played(moves, { bot, random }) {
  let left = temperatureOf(bot) ? random() : Infinity;
  const drawn = moves.find(({ probability }) => (left -= probability) < 0);
  return (drawn ?? bestBy("probability", moves)).move;
}

function* opinionOf(view, player) {
  const { bot } = player;
  const seen = bot.history ? view : withoutHistory(view);
  const weighed = yield* player.weigh(seen);
  if (!solves(bot, seen))
    return { ...weighed, moves: tempered(weighed.moves, temperatureOf(bot) ?? 1) };
  const moves = yield* solve(seen, weighed, player);
  return { ...weighed, moves: bot.sensible ? solvedSensibly(seen, moves, weighed.odds) : moves };
}

function summary(view, { moves: all, odds }) {
  const moves = amongListed(view, all);
  const { move, value } = bestBy("probability", moves);
  return { move, chance: Math.min(1, Math.max(0, odds[0] + (value || 0) * odds[1])), moves };
}

function tempered(moves, temperature) {
  if (temperature === 1) return moves;
  const top = bestBy("probability", moves).probability;
  const weights = moves.map(({ probability }) => (probability / top) ** (1 / temperature));
  return moves.map((each, row) => ({ ...each, probability: weights[row] / sum(weights) }));
}
