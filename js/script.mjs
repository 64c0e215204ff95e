// shkobba.js: all of index.mjs for `require`, and for native apps `call`, which answers at once.
// It takes the lines of `shkobba bot`, and gives the same answers.

import { isObject, shown, ViewError } from "./game/fields.mjs";
import { parseLine } from "./game/json.mjs";
import { readView } from "./game/view.mjs";
import {
  CARDS, cardsOf, createBot, legalMoves, LEVELS, playCard, REASONS, roundResult, STRENGTHS, winnerAt,
} from "./index.mjs";
import { runNow } from "./play/steps.mjs";
import { assessing, choosing, requireNetworks, styleOf } from "./play/styles.mjs";

export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt };
export { createBot, LEVELS, REASONS, STRENGTHS };

/** The answer to one line of JSON, as JSON. It never throws: an error is an answer too. */
export function call(text) {
  const answer = {};
  let code = "bad_json"; // That of whatever fails next.
  try {
    const line = parseLine(text);
    if (isObject(line) && line.id !== undefined) answer.id = line.id;
    code = "bad_view";
    const view = readView(line);

    code = "bad_level";
    const level = typeof line.level === "string" ? line.level.trim().toLowerCase() : line.level;
    const options = { level: level ?? undefined, strength: line.strength ?? undefined };
    if (options.level !== undefined) styleOf(options);
    code = "bad_strength";
    const style = styleOf(options);
    code = "bad_assess";
    if (typeof (line.assess ?? false) !== "boolean") {
      throw new TypeError(`"assess" must be true or false, not ${shown(line.assess)}.`);
    }

    code = "agent_failed";
    requireNetworks();
    if (line.assess) Object.assign(answer, runNow(assessing(view, style)));
    else answer.move = runNow(choosing(view, style));
  } catch (error) {
    Object.assign(answer, { error: error.message, code: error.code ?? code });
  }
  return JSON.stringify(answer);
}
