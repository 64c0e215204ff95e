// How much a search may do for one move.

import { QUICK_WORLDS } from "python:shkobba_agents.search.rollouts";
import { shown } from "../game/fields.mjs";

/** The time only guards a slow engine. A fast one gets through the worlds within it. */
const USUAL = { worlds: QUICK_WORLDS, milliseconds: 1000 };
/** More than any engine plays. It ends a search where the clock stands still during work. */
const WORLDS_A_MILLISECOND = 4;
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
  const affordable = Math.min(MOST_WORLDS, Math.ceil(WORLDS_A_MILLISECOND * milliseconds));
  return { worlds: worlds ?? affordable, milliseconds: milliseconds ?? Infinity };
}
