// The bot that needs no runtime: plain JavaScript, with the weights inside.
// index.d.mts describes the exports.

import { BOTS } from "export:settings";
import { NETWORKS } from "export:weights";
import { BOT } from "./about.mjs";
import { CARDS, cardsOf } from "./game/cards.mjs";
import { ViewError } from "./game/fields.mjs";
import { legalMoves, playCard, roundResult, winnerAt } from "./game/offered.mjs";
import { replay, viewOf } from "./game/replay.mjs";
import { readView } from "./game/view.mjs";
import { askedIn, STRENGTHS } from "./play/dial.mjs";
import { REASONS } from "./play/reasons.mjs";
import { runInSlices, signalOf } from "./play/steps.mjs";
import { assessing, choosing, requireNetworks, styleOf } from "./play/styles.mjs";
import { reviewing } from "./review/review.mjs";

export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt };
export { BOT, REASONS, replay, STRENGTHS, viewOf };

export const LEVELS = Object.freeze(NETWORKS ? Object.keys(BOTS) : []);

export function createBot(options = {}) {
  requireNetworks();
  const usual = styleOf(options);
  return {
    async choose(view, asked = {}) {
      const style = styleOf(asked, styleOf(askedIn(view), usual));
      return runInSlices(choosing(readView(view), style), style.signal);
    },
    async assess(view, asked = {}) {
      const style = styleOf(asked, styleOf(askedIn(view), { ...usual, bot: BOTS.hard }));
      return runInSlices(assessing(readView(view), style), style.signal);
    },
    async review(records, asked = {}) {
      const steps = reviewing(Array.isArray(records) ? records : [records], asked?.seat);
      return runInSlices(steps, signalOf({ ...usual, ...asked }));
    },
  };
}
