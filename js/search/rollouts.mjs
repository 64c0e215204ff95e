// Rollouts, the search of `expert`: the network plays each move out in the same believed worlds.
// It is the twin of Python's search/rollouts.py and race.py.

import { DEDUCED_A_WORLD, GUESSED_A_WORLD } from "python:shkobba_agents.search.beliefs";
import { CLEARLY, UNSEEN_SQUARES } from "python:shkobba_agents.search.race";
import { CRITIC_WORLDS, HALF_WEIGHT_STANDARD_ERROR } from "python:shkobba_agents.search.rollouts";
import { FIRST_WORLDS, WEIGHED_A_WORLD } from "python:shkobba_agents.search.rollouts";
import { sum } from "../game/cards.mjs";
import { pack } from "../game/kinds.mjs";
import { believerAt, drawnWorlds } from "./beliefs.mjs";
import { until } from "./budget.mjs";
import { closeCalls, searched } from "./guided.mjs";
import { playoutsFrom } from "./playouts.mjs";
import { rootOf } from "./tree.mjs";
import { chanceBy, thinned } from "./worlds.mjs";

const WORLDS_AT_ONCE = 4096;

/** The moves with the values that playouts find, and with probabilities that lean to those. */
export function* rollOut(view, { moves, payoffs }, tools) {
  const { bot, judge, guess, random, worlds, deadline } = tools;
  const deduces = bot.deduction > 0 && view.rules.players === 4;
  const factors = bot.guesses && view.rules.players === 4 && !deduces && guess(view);
  const root = rootOf(view);
  const playOut = playoutsFrom(root, judge, payoffs, deduces);
  const [likelihoodOf, weighedAWorld] = factors
    ? [(hands) => chanceBy(factors, hands.map(pack), view.seat), GUESSED_A_WORLD]
    : [believerAt(root, judge), deduces ? DEDUCED_A_WORLD : WEIGHED_A_WORLD];
  const [usual, ...rivals] = closeCalls(moves, bot.within).map(runnerOf);
  const needed = ({ move }) => bot.anchor * (usual.move.logit - move.logit);
  const hasHope = (rival) => gainOf(rival) + CLEARLY * errorOf(rival) > needed(rival);

  function* race() {
    let racing = rivals;
    for (const portion of growing(worlds)) {
      if (!racing.length) break;
      const [drawn, runners] = [[], [usual, ...racing]];
      for (const { hands, weight } of drawnWorlds(view, weighedAWorld * portion, random)) {
        drawn.push({ hands, weight: weight * likelihoodOf(hands) });
        yield;
      }
      const played = drawn.length > portion ? thinned(drawn, portion, random) : drawn;
      const scale = portion / sum(played.map(({ weight }) => weight));
      for (const { hands, weight } of played) {
        const values = []; // A world counts only once every move has been played in it.
        for (const { move } of runners) {
          values.push(playOut(hands, move));
          yield;
        }
        runners.forEach((runner, place) =>
          add(runner, weight * scale, values[place], values[place] - values[0]),
        );
      }
      if (bot.within !== null) racing = racing.filter(hasHope);
    }
  }
  yield* until(deadline, race());

  // The values are held near the critic's where a move was dropped after a few worlds.
  const trustIn = ({ count }) => count / (count + (bot.within === null ? 0 : CRITIC_WORLDS));
  const shift = trustIn(usual) * (usual.total / usual.count - usual.move.value);
  const surpriseOf = (runner) => gainOf(runner) - (runner.move.value - usual.move.value);
  const found = [usual, ...rivals]
    .filter(({ count }) => count)
    .map((runner) => ({
      move: runner.move,
      value: runner.move.value + shift + trustIn(runner) * surpriseOf(runner),
      gain: gainOf(runner) / (1 + (errorOf(runner) / HALF_WEIGHT_STANDARD_ERROR) ** 2),
    }));
  return searched(moves, found, bot.anchor);
}

/** Portions of a budget: each is three times all those before it, or else the rest. */
function* growing(worlds) {
  for (let done = 0, portion = FIRST_WORLDS; done < worlds; portion = 3 * done) {
    portion = Math.min(WORLDS_AT_ONCE, worlds - done < 2 * portion ? worlds - done : portion);
    yield portion;
    done += portion;
  }
}

// A runner is a move with its weighted sums: of worlds, of values, and of gains over the usual move.

const runnerOf = (move) => ({ move, count: 0, total: 0, gains: 0, squares: 0 });
const gainOf = ({ gains, count }) => gains / count;
const errorOf = ({ gains, squares, count }) =>
  Math.sqrt(squares - (gains * gains) / count + UNSEEN_SQUARES) / count;

function add(runner, weight, value, gain) {
  runner.count += weight;
  runner.total += weight * value;
  runner.gains += weight * gain;
  runner.squares += weight * gain * gain;
}
