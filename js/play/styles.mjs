// How createBot plays: from a caller's options to a style, and from a style to a move.
//
// A style has a `bot`, which is a level's settings as Python's `Bot` names them, `random`, and
// perhaps the caller's `budget` for a search and `signal` to cancel it.

import { USUAL } from "export:settings";
import { NETWORKS } from "export:weights";
import { isObject, shown } from "../game/fields.mjs";
import { budgetOf } from "../search/budget.mjs";
import { botOf } from "./dial.mjs";
import { assessView, chooseMove } from "./player.mjs";
import { explained } from "./reasons.mjs";
import { signalOf } from "./steps.mjs";
import { playerFor } from "./weighing.mjs";

const OPTION_NAMES = ["level", "strength", "worlds", "milliseconds", "random", "signal"];

export function requireNetworks() {
  if (NETWORKS) return;
  throw new Error(
    "This export is of a model that only policy.onnx can run, so it needs loadBot and an ONNX " +
      'runtime: import { loadBot } from "./bot.mjs". README.md shows how.',
  );
}

/** The style that these options ask for. What they leave out is as in `usual`. */
export function styleOf(options, usual = { bot: USUAL, random: Math.random }) {
  if (!isObject(options)) {
    throw new TypeError(`Options must be an object like { level: "easy" }, not ${shown(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`Unknown option ${shown(unknown)}. There are: ${OPTION_NAMES.join(", ")}.`);
  }
  const { random = usual.random } = options;
  if (typeof random !== "function") {
    throw new TypeError(`"random" must be a function like Math.random, not ${shown(random)}.`);
  }
  const signal = signalOf(options) ?? usual.signal;
  return {
    bot: botOf(options, usual.bot),
    budget: budgetOf(options) ?? usual.budget,
    random,
    signal,
  };
}

/** A generator of the move for a checked view. */
export const choosing = (view, style) => chooseMove(view, playerFor(style));

/** A generator of its assessment. The dial does not weaken that. */
export function* assessing(view, style) {
  return explained(view, yield* assessView(view, playerFor(style)));
}
