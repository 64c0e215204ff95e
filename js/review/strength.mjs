// A player's strength on the dial, from the points lost as a share of what glances would have lost.
// It is the twin of Python's review.py, which explains it.

import { DIAL_ERROR, MOST_LOSS, SHARE_OF_HARD, Z } from "python:shkobba_agents.review";
import { FULL_STRENGTH } from "python:shkobba_agents.wrappers.dial";
import { sum } from "../game/cards.mjs";
import { glances } from "../play/dial.mjs";

/** What one turn says of a player. `lossOf` gives the points that any of its moves loses. */
export function evidenceOf(view, move, lossOf) {
  const counted = (each) => Math.min(MOST_LOSS, lossOf(each));
  const losses = glances(view).map(counted);
  const mean = sum(losses) / losses.length;
  return {
    lost: counted(move),
    byGlances: mean,
    squares: sum(losses.map((loss) => loss * loss)) / losses.length,
    squaredMeans: mean * mean,
    byHard: mean * SHARE_OF_HARD[view.rules.players],
  };
}

/** The estimate from such evidence, with its 95% interval. It is null if no choice mattered. */
export function strengthOf(turns) {
  const total = (key) => sum(turns.map((turn) => turn[key]));
  const byGlances = total("byGlances");
  if (!byGlances) return { estimate: null, low: 0, high: FULL_STRENGTH };
  const lost = Math.min(total("lost"), byGlances);
  const a = byGlances ** 2 + Z ** 2 * total("squaredMeans");
  const b = lost * byGlances + (Z ** 2 * total("squares")) / 2;
  const reach = Math.sqrt(Math.max(0, b ** 2 - a * lost ** 2));
  const at = (share) => (FULL_STRENGTH * byGlances * (1 - share)) / (byGlances - total("byHard"));
  const estimate = Math.min(FULL_STRENGTH, at(lost / byGlances));
  const [low, high] = [Math.min(estimate, at((b + reach) / a)), at((b - reach) / a)];
  return {
    estimate,
    low: Math.max(0, estimate - Math.hypot(estimate - low, DIAL_ERROR)),
    high: Math.min(FULL_STRENGTH, estimate + Math.hypot(high - estimate, DIAL_ERROR)),
  };
}
