// The difficulty dial: a player whose attention lapses, the more often the lower its strength.
// In a lapse it plays at a glance, or thinks as well as ever about cards that it misremembers.

import { EASING, FULL_STRENGTH } from "python:shkobba_agents.wrappers.dial";
import { cardsOf, CUT_MOVES, isDiamond, unseenIn, valueOf } from "../game/cards.mjs";
import { pick } from "../game/choosing.mjs";
import { shown } from "../game/fields.mjs";
import { legalMoves } from "../game/rules.mjs";
import { BOTS, USUAL } from "export:settings";
import { haulOf, outrightWins, outshines } from "./prizes.mjs";

/** The levels that are points on the dial. */
export const STRENGTHS = Object.freeze(
  Object.fromEntries(
    Object.entries(BOTS).flatMap(([name, bot]) => (name === "expert" ? [] : [[name, bot.strength]])),
  ),
);

/** The settings for a caller's level or strength. Options that give neither get `usual`. */
export function botOf({ level, strength }, usual = USUAL) {
  const levels = Object.keys(BOTS);
  if (level !== undefined && !levels.includes(level)) {
    throw new RangeError(`The level must be one of ${levels.join(", ")}, not ${shown(level)}.`);
  }
  if (strength === undefined) return level === undefined ? usual : BOTS[level];
  if (level !== undefined) throw new RangeError("Give a level or a strength, not both.");
  if (typeof strength === "number" && strength >= 0 && strength <= FULL_STRENGTH) {
    return { ...BOTS.hard, strength };
  }
  throw new RangeError(`The strength must be a number from 0 to 100, not ${shown(strength)}.`);
}

/** The options that a view has in it, as a line to `shkobba bot` may. Null counts as left out. */
export function askedIn(view) {
  const level = typeof view?.level === "string" ? view.level.trim().toLowerCase() : view?.level;
  return { level: level ?? undefined, strength: view?.strength ?? undefined };
}

/** The move at a strength. `think(view)` is a generator of the move at full strength. */
export function* moveAt(strength, view, think, random) {
  if (strength === FULL_STRENGTH) return yield* think(view);
  const weakness = 1 - strength / FULL_STRENGTH;
  if (random() < weakness * (1 - EASING * (1 - weakness))) return glance(view, random);
  if (random() >= weakness) return yield* think(view);
  // During a memory lapse, take any point at once.
  const seesPoint = unlikeMoves(view).some((move) => haulOf(view, move).points > 0);
  return seesPoint ? glance(view, random) : yield* think(misremember(view, weakness, random));
}

/**
 * The moves of which a beginner plays any. It passes up no prize, keeps a diamond at the cut, holds
 * on to the seven of diamonds, and looks for a pair. A sum is found only by playing its card.
 */
export function glances(view) {
  if (view.deck_size === 40) return isDiamond(view.cut.card) ? ["keep"] : CUT_MOVES;
  const moves = unlikeMoves(view);
  const hauls = moves.map((move) => haulOf(view, move));
  const won = outrightWins(view, hauls).indexOf(true);
  if (won >= 0) return [moves[won]];
  const appeals = hauls.map((haul, row) => {
    if (hauls.some((other) => outshines(other, haul))) return -Infinity;
    return moves[row] === "7d" ? -1 : Number(haul.cards.length === 2);
  });
  const most = Math.max(...appeals);
  return moves.filter((_, row) => appeals[row] === most);
}

const glance = (view, random) => pick(glances(view), random);

/** The first of each set of legal moves that differ only in hearts, spades and clubs. */
function unlikeMoves({ hand, table }) {
  const kindOf = (card) => `${valueOf(card)}${isDiamond(card)}`;
  const moves = legalMoves(hand, table).reverse();
  return [...new Map(moves.map((move) => [cardsOf(move).map(kindOf).join(), move])).values()];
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
  return { ...withoutHistory(view), piles };
}

export const withoutHistory = (view) => ({ ...view, moves: [], cut: view.deck_size === 40 ? view.cut : null });
