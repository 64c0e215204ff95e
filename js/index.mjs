// The bot that needs no runtime: plain JavaScript, with the weights inside.
// index.d.mts describes the exports.

import { BOTS } from "export:settings";
import { NETWORKS } from "export:weights";
import { CARDS, cardsOf } from "./game/cards.mjs";
import { ViewError } from "./game/fields.mjs";
import { legalMoves, playCard, roundResult, winnerAt } from "./game/rules.mjs";
import { readView } from "./game/view.mjs";
import { STRENGTHS } from "./play/dial.mjs";
import { REASONS } from "./play/reasons.mjs";
import { runInSlices } from "./play/steps.mjs";
import { assessing, choosing, requireNetworks, styleOf } from "./play/styles.mjs";

export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt };
export { REASONS, STRENGTHS };

export const LEVELS = Object.freeze(NETWORKS ? Object.keys(BOTS) : []);

export function createBot(options = {}) {
  requireNetworks();
  const usual = styleOf(options);
  return {
    async choose(view, asked = {}) {
      const style = styleOf(asked, usual);
      return runInSlices(choosing(readView(view), style));
    },
    async assess(view, asked = {}) {
      const style = styleOf(asked, { ...usual, bot: BOTS.hard });
      return runInSlices(assessing(readView(view), style));
    },
  };
}
