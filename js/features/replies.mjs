// A rough look past a move: the next seat's reply with each value, and this hand's answer to it.

import { POINT } from "python:shkobba_agents.features.estimates";
import { EXPOSED_SHARE, LAID_SHARE, LATER_SHARE, LATER_WORTH, SWEEP_FEAR } from "python:shkobba_agents.features.replies";
import { countOf, lowestCard, lowestValue, ofValue, sumsOf } from "../game/kinds.mjs";
import { sizeOf } from "./turn.mjs";
import { worth } from "./estimates.mjs";
import { nextHoldsAny, outlook } from "./hands.mjs";

const worths = new Int32Array(11);
const ownTakes = new Int32Array(11);
const appeals = new Int32Array(11);
const outcomes = new Float64Array(4 * 11);

/** The cards of most worth that each value up to `most` can take. Ties go to high cards. */
export function writeTakes(table, most, takes) {
  for (let value = 0; value <= most; value++) {
    worths[value] = value ? -1e6 : 0;
    takes[value] = 0;
  }
  for (let rest = table; rest && lowestValue(rest) < most; rest -= lowestCard(rest)) {
    const card = lowestCard(rest);
    const own = lowestValue(rest);
    for (let value = most; value >= own; value--) {
      const gain = worths[value - own] + worth(card);
      const set = takes[value - own] + card;
      if (gain > 0 && (gain > worths[value] || (gain === worths[value] && set > takes[value]))) {
        worths[value] = gain;
        takes[value] = set;
      }
    }
  }
  for (let value = 1; value <= most; value++) {
    if (ofValue(table, value)) takes[value] = lowestCard(ofValue(table, value));
  }
}

function bestTake(table, value) {
  if (ofValue(table, value)) return lowestCard(ofValue(table, value));
  writeTakes(table, value, ownTakes);
  return ownTakes[value];
}

/** Fill `answers`, `replies` and `exchange`, for the table and the hand that a move leaves. */
export function describeExchange(table, total, hand, takes, { answers, replies, exchange }) {
  answers.fill(0);
  replies.fill(0);
  exchange.fill(0);
  if (!hand) return;
  const weights = outlook.weights[1];
  for (let value = 1; value <= 10; value++) {
    appeals[value] = 0;
    if (weights[value] === 0) continue;
    tryReply(value, takes[value], table, total, hand);
    answers[value - 1] = outcomes[4 * value + 1];
  }

  // The seat plays a value if it holds that one and none that appeals more.
  for (let value = 1; value <= 10; value++) {
    if (weights[value] === 0) continue;
    let better = 0;
    for (let other = 1; other <= 10; other++) {
      if (appeals[other] > appeals[value]) better |= 1 << other;
    }
    const share = 2 * (nextHoldsAny(better | (1 << value)) - nextHoldsAny(better));
    replies[value - 1] = share;
    for (let part = 0; part < 4; part++) exchange[part] += share * outcomes[4 * value + part];
  }
}

/** The next seat plays a card of this value, plain if one is left, and takes `taken`. */
function tryReply(value, taken, table, total, hand) {
  const diamond = 1 << (3 * value - 3);
  const card = ofValue(outlook.elsewhere, value) > diamond ? 2 * diamond : diamond;
  const left = taken ? table - taken : table + card;
  const leftTotal = taken ? total - value : total + value;
  const gain = taken ? worth(taken + card) + (left ? 0 : POINT) : -worth(card) >> 1;
  const sweepable = 0 < leftTotal && leftTotal <= 10;
  const sweepers = sweepable ? countOf(outlook.elsewhere + hand - card, leftTotal) : 0;
  appeals[value] = (gain - SWEEP_FEAR * sizeOf(hand) * sweepers) * 10 - value;

  outcomes[4 * value] = gain / POINT;
  outcomes[4 * value + 1] = bestAnswer(left, leftTotal, hand);
  outcomes[4 * value + 2] = sweepable && ofValue(hand, leftTotal) ? 1 : 0;
  outcomes[4 * value + 3] = left ? 0 : 1;
}

/** The most that a card gains, less what it exposes, plus what it leaves for the other card. */
function bestAnswer(table, total, hand) {
  const possible = sumsOf(table);
  let best = -Infinity;
  for (let rest = hand; rest; rest -= lowestCard(rest)) {
    const card = lowestCard(rest);
    const value = lowestValue(rest);
    const taken = (possible >> value) & 1 ? bestTake(table, value) : 0;
    const left = taken ? table - taken : table + card;
    const leftTotal = taken ? total - value : total + value;
    let score = taken ? worth(taken + card) + (left ? 0 : POINT) : -LAID_SHARE * worth(card);

    const sums = taken ? sumsOf(left) : (possible | ((possible | 1) << value)) & 0b11111111110;
    score -= EXPOSED_SHARE * worth(left) * nextHoldsAny(sums);
    if (0 < leftTotal && leftTotal <= 10) score -= POINT * outlook.nextHolds[leftTotal];
    const other = hand - card;
    if (other && (sums >> lowestValue(other)) & 1) {
      const equal = ofValue(left, lowestValue(other));
      score += LATER_SHARE * (worth(other + (equal && lowestCard(equal))) + LATER_WORTH);
    }
    best = Math.max(best, score);
  }
  return best / POINT;
}
