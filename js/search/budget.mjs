// How much a search may do for one move.

import { shown } from "../game/fields.mjs";

const USUAL = { worlds: Infinity, milliseconds: 100 };
const MOST_WORLDS = 1_000_000;
const MOST_MILLISECONDS = 3_600_000;

/** The budget that a caller's options ask for. Options that ask for none give `usual`. */
export function budgetOf({ worlds, milliseconds }, usual = USUAL) {
  if (worlds === undefined && milliseconds === undefined) return usual;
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
  return { worlds: worlds ?? Infinity, milliseconds: milliseconds ?? Infinity };
}

/** Call `step` until it returns false or the time is up, and at least once. */
export function* repeat(step, deadline) {
  while (step() && (yield) < deadline);
}
