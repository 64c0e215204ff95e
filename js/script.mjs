// shkobba.js: all of index.mjs for `require`, and for native apps `call`, which answers at once.
// It takes the lines of `shkobba bot`, and gives the same answers.

import { isObject, refuse, shown, ViewError } from "./game/fields.mjs";
import { parseLine } from "./game/json.mjs";
import { readView } from "./game/view.mjs";
import {
  BOT, CARDS, cardsOf, createBot, legalMoves, LEVELS, playCard, REASONS, replay, roundResult,
  STRENGTHS, viewOf, winnerAt,
} from "./index.mjs";
import { askedIn } from "./play/dial.mjs";
import { played } from "./play/player.mjs";
import { runNow } from "./play/steps.mjs";
import { assessing, choosing, requireNetworks, styleOf } from "./play/styles.mjs";
import { reviewing } from "./review/review.mjs";

export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt };
export { BOT, createBot, LEVELS, REASONS, replay, STRENGTHS, viewOf };

/** The answer to one line of JSON, as JSON. It never throws: an error is an answer too. */
export function call(text) {
  const answer = {};
  try {
    const line = refusedAs("bad_json", () => parseLine(text));
    if (isObject(line) && line.id !== undefined) answer.id = line.id;
    Object.assign(answer, line?.review == null ? moveFor(line) : reviewFor(line));
  } catch (error) {
    Object.assign(answer, { error: error.message, code: error.code ?? "agent_failed" });
  }
  return JSON.stringify(answer);
}

function moveFor(line) {
  const record = recordIn(line);
  const view = readView(record !== null ? { ...viewOf(record), legal: line.legal } : line);
  const options = askedIn(line);
  const style = refusedAs(options.level === undefined ? "bad_strength" : "bad_level", () =>
    styleOf(options),
  );
  if (typeof (line.assess ?? false) !== "boolean") {
    refuse(`"assess" must be true or false, not ${shown(line.assess)}.`, "bad_assess");
  }
  requireNetworks();
  if (!line.assess) return { move: runNow(choosing(view, style)) };
  const hint = runNow(assessing(view, style));
  return { ...hint, move: played(hint.moves, style) };
}

function reviewFor(line) {
  const record = recordIn(line) ?? refuse('"review" needs a "record".', "bad_review");
  requireNetworks();
  return refusedAs("bad_review", () => runNow(reviewing([record], line.review)));
}

/** Beside a view's keys, "record" is an app's own key. */
function recordIn(line) {
  if (line?.record == null || line.hand !== undefined) return null;
  if (line.rules != null) refuse('"rules" must be inside the "record".');
  return line.record;
}

function refusedAs(code, work) {
  try {
    return work();
  } catch (error) {
    refuse(error.message, error.code ?? code);
  }
}
