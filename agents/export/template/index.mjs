// The bot that needs no runtime: plain JavaScript, with the weights inside. index.d.mts describes it.

import { CARDS, cardsOf } from "./lib/game/cards.mjs";
import { isObject, shown, ViewError } from "./lib/game/fields.mjs";
import { legalMoves, playCard, roundResult, winnerAt } from "./lib/game/rules.mjs";
import { readView } from "./lib/game/view.mjs";
import { judgeOf } from "./lib/network/network.mjs";
import { FULL_STRENGTH, strengthOf, STRENGTHS } from "./lib/play/dial.mjs";
import { stakesOf } from "./lib/play/odds.mjs";
import { assessView, chooseMove } from "./lib/play/player.mjs";
import { explain, REASONS } from "./lib/play/reasons.mjs";
import { weighSensibly } from "./lib/play/sensible.mjs";
import { budgetOf } from "./lib/search/budget.mjs";
import { rollOut } from "./lib/search/rollouts.mjs";
import { isSolved } from "./lib/search/solver.mjs";
import { NETWORKS } from "./lib/weights.mjs";

export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt };
export { REASONS, STRENGTHS };

export const LEVELS = Object.freeze(NETWORKS ? ["easy", "medium", "hard", "expert"] : []);

const OPTION_NAMES = ["level", "strength", "worlds", "milliseconds", "random"];

export function createBot(options = {}) {
  if (!NETWORKS) {
    throw new Error(
      "This export is of a model that only policy.onnx can run, so it needs loadBot and an ONNX " +
        'runtime: import { loadBot } from "./bot.mjs". README.md shows how.',
    );
  }
  const usual = styleOf(options, { searches: false, random: Math.random });
  return {
    async choose(view, asked = {}) {
      const style = styleOf(asked, usual);
      return chooseMove(readView(view), style.strength, playerFor(style));
    },
    async assess(data, asked = {}) {
      const style = styleOf(asked, { ...usual, searches: false });
      const view = readView(data);
      const assessed = await assessView(view, playerFor(style));
      const explained = explain(view, assessed.moves.map(({ move }) => move));
      const moves = assessed.moves.map((each, index) => ({ ...each, ...explained[index] }));
      return { ...assessed, moves };
    },
  };
}

/** How to play, as these options ask. What they leave out is as in `usual`. */
function styleOf(options, usual) {
  checkOptions(options);
  const { level, strength, random = usual.random } = options;
  const searches = level === undefined && strength === undefined ? usual.searches : level === "expert";
  const dialled = level === "expert" ? FULL_STRENGTH : strengthOf(options, usual.strength);
  return { strength: dialled, searches, budget: budgetOf(options, usual.budget), random };
}

function checkOptions(options) {
  if (!isObject(options)) {
    throw new TypeError(`The options must be an object like { level: "easy" }, not ${shown(options)}.`);
  }
  const { level, strength, random } = options;
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`Unknown option ${shown(unknown)}. There are: ${OPTION_NAMES.join(", ")}.`);
  }
  if (level !== undefined && !LEVELS.includes(level)) {
    throw new RangeError(`The level must be one of ${LEVELS.join(", ")}, not ${shown(level)}.`);
  }
  if (level === "expert" && strength !== undefined) {
    throw new RangeError('Give a level or a strength, not both. The dial ends at "hard".');
  }
  if (random !== undefined && typeof random !== "function") {
    throw new TypeError(`"random" must be a function like Math.random, not ${shown(random)}.`);
  }
}

/** A network is decoded when it is first needed, and all bots share it. */
const decoded = new Map();

function networkFor(players) {
  const stored = NETWORKS[players];
  if (!decoded.has(stored)) decoded.set(stored, { judge: judgeOf(stored), stakes: stakesOf(stored) });
  return decoded.get(stored);
}

function playerFor({ searches, budget, random }) {
  const deadline = Date.now() + budget.milliseconds;
  function network(view) {
    const { judge, stakes } = networkFor(view.rules.players);
    return { moves: judge(view), ...stakes(view) };
  }
  async function search(view) {
    const [weighed, { judge }] = [network(view), networkFor(view.rules.players)];
    // At the cut the worlds differ in the whole deck, which takes more of them than a move affords.
    if (weighed.moves.length === 1 || view.deck_size === 40) return weighed;
    const moves = await rollOut(view, weighed, { judge, random, worlds: budget.worlds, deadline });
    return { ...weighed, moves };
  }
  async function weigh(view) {
    const agent = searches ? search : network;
    const weighed = isSolved(view) ? network(view) : await weighSensibly(view, network, agent);
    const moves = weighed.moves.map(({ move, probability, value }) => ({ move, probability, value }));
    return { ...weighed, moves };
  }
  return { weigh, random };
}
