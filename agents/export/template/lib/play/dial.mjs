// How well to play, and how to play worse as a person would.

import { isDiamond, unseenIn, valueOf } from "../game/cards.mjs";
import { shown } from "../game/fields.mjs";
import { SETTINGS } from "../settings.mjs";
import { bestBy, pick } from "./choosing.mjs";

const ALL_LEVELS = ["easy", "medium", "hard"];
export const LEVELS = Object.freeze(ALL_LEVELS.filter((level) => SETTINGS[level]));

/**
 * The handicap that a caller's options ask for, or null for `hard`.
 * Options that ask for nothing give `usual`.
 */
export function handicapOf({ level }, usual = null) {
  if (level === undefined) return usual;
  checkLevel(level);
  return level === "hard" ? null : SETTINGS[level];
}

function checkLevel(level) {
  if (LEVELS.includes(level)) return;
  throw new RangeError(
    ALL_LEVELS.includes(level)
      ? `This bot has no level "${level}": that needs a model that gives each move a value. ` +
          'It plays only "hard".'
      : `The level must be one of ${LEVELS.join(", ")}, not ${shown(level)}.`,
  );
}

/**
 * A weaker player's move. `forgets` is the chance of mixing up a captured card with an unseen one,
 * and `slack` is how many points below the best a move's value may be.
 */
export async function handicappedMove(view, { forgets, slack }, { weigh, random }) {
  const { moves } = await weigh(misremember(view, forgets, random));
  const enough = bestBy("value", moves).value - slack;
  const near = moves.filter(({ value }) => value >= enough);
  return pick(near, random).move;
}

/** The view of someone who keeps no history, and keeps count only of diamonds and sevens. */
function misremember(view, forgets, random) {
  const forgettable = (card) => !isDiamond(card) && valueOf(card) !== 7;
  const unseen = unseenIn(view).filter(forgettable);
  function recall(card) {
    if (!forgettable(card) || unseen.length === 0 || random() >= forgets) return card;
    return unseen.splice(Math.floor(random() * unseen.length), 1, card)[0];
  }
  const piles = view.piles.map((pile) => pile.map(recall));
  return { ...view, piles, moves: [], cut: view.deck_size === 40 ? view.cut : null };
}
