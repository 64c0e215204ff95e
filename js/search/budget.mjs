// How much a search may do for one move.

import { shown } from "../game/fields.mjs";

/** It only guards a slow engine. A fast one gets through the usual worlds within it. */
const USUAL_MILLISECONDS = 1000;
/** More than any engine plays. It ends a search where the clock stands still during work. */
const WORLDS_A_MILLISECOND = 4;
const MOST_WORLDS = 1_000_000;
const MOST_MILLISECONDS = 3_600_000;

/** The budget of a bot's own search, for a caller who asks for none. */
export const usualBudgetOf = ({ worlds, milliseconds, usual_worlds }) =>
  budgetOf({ worlds: worlds ?? undefined, milliseconds: milliseconds ?? undefined }) ?? {
    worlds: usual_worlds,
    milliseconds: USUAL_MILLISECONDS,
  };

/** The budget that a caller's options ask for, if they do. */
export function budgetOf({ worlds, milliseconds }) {
  if (worlds === undefined && milliseconds === undefined) return undefined;
  if (worlds !== undefined && !(Number.isInteger(worlds) && worlds >= 1 && worlds <= MOST_WORLDS)) {
    throw new RangeError(
      `"worlds" must be a whole number from 1 to ${MOST_WORLDS}, not ${shown(worlds)}.`,
    );
  }
  const isTime = typeof milliseconds === "number" && milliseconds > 0;
  if (milliseconds !== undefined && !(isTime && milliseconds <= MOST_MILLISECONDS)) {
    throw new RangeError(
      `"milliseconds" must be a number above 0 and up to ${MOST_MILLISECONDS}, ` +
        `not ${shown(milliseconds)}.`,
    );
  }
  const affordable = Math.min(MOST_WORLDS, Math.ceil(WORLDS_A_MILLISECOND * milliseconds));
  return { worlds: worlds ?? affordable, milliseconds: milliseconds ?? Infinity };
}

/** Some steps, left unfinished once the deadline has come. They keep their results elsewhere. */
export function* until(deadline, steps) {
  while (!steps.next().done && (yield) < deadline);
}
