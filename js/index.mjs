// The bot that needs no runtime: plain JavaScript, with the weights inside.
// index.d.mts describes the exports.

import { CARDS, cardsOf } from "./game/cards.mjs";
import { isObject, shown, ViewError } from "./game/fields.mjs";
import { legalMoves, playCard, roundResult, winnerAt } from "./game/rules.mjs";
import { readView } from "./game/view.mjs";
import { FULL_STRENGTH, strengthOf, STRENGTHS } from "./play/dial.mjs";
import { assessView, chooseMove } from "./play/player.mjs";
import { explained, REASONS } from "./play/reasons.mjs";
import { runInSlices } from "./play/steps.mjs";
import { playerFor } from "./play/weighing.mjs";
import { budgetOf } from "./search/budget.mjs";
import { NETWORKS } from "export:weights";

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
      return runInSlices(chooseMove(readView(view), style.strength, playerFor(style)));
    },
    async assess(data, asked = {}) {
      const style = styleOf(asked, { ...usual, searches: false });
      const view = readView(data);
      const assessed = await runInSlices(assessView(view, playerFor({ ...style, thorough: true })));
      return explained(view, assessed);
    },
  };
}

/** How to play, as these options ask. What they leave out is as in `usual`. */
function styleOf(options, usual) {
  checkOptions(options);
  const { level, strength, random = usual.random } = options;
  const isUsual = level === undefined && strength === undefined;
  const searches = isUsual ? usual.searches : level === "expert";
  const dialled = level === "expert" ? FULL_STRENGTH : strengthOf(options, usual.strength);
  return { strength: dialled, searches, budget: budgetOf(options, usual.budget), random };
}

function checkOptions(options) {
  if (!isObject(options)) {
    throw new TypeError(`Options must be an object like { level: "easy" }, not ${shown(options)}.`);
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
