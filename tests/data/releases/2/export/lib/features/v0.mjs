// Part of a Shkobba bot, written by `shkobba export`.

import { ROUND_ONLY, countOf, hasDiamond, lowestCard, lowestValue, ofValue, summing, sumsOf, unitOf,
  valueOf } from "../game.mjs";
import { layOut, sizeOf, totalOf } from "../network.mjs";

// ---- estimates.mjs ------------------------------------------------------------------------------

// The rough worth of cards, and the expected outcome of each race, as these features use them.

/** Worths are whole hundredths of a point, so that ties are exact. */
export const POINT = 100;

export const worth = summing((value, diamond) => {
  const major = { 6: 12, 7: diamond ? 33 + POINT : 33 }[value] ?? 0;
  return 6 + (diamond ? 18 : 0) + major;
});

export const diamondsIn = summing((value, diamond) => Number(diamond));

/** The expected point of a race for most of `all` cards, of which each side has some. */
export function expectedLead(own, other, all, spread) {
  const lead = own - other;
  const left = Math.max(0, all - own - other);
  if (Math.abs(lead) > left || left === 0) return Math.sign(lead);
  return Math.tanh((0.85 * lead) / Math.sqrt(spread * left));
}

/** The chance of ending with `wanted` of four cards, if each that is left is a coin flip. */
function shareOfFour(own, left, wanted) {
  if (left === 0) return Number(own === wanted);
  return (shareOfFour(own, left - 1, wanted) + shareOfFour(own + 1, left - 1, wanted)) / 2;
}

/** By this side's count of a value and the other's: the chance of a tie, and the expected point. */
export const RACES_OF_FOUR = [0, 1, 2, 3, 4].map((own) =>
  [0, 1, 2, 3, 4].map((other) => {
    const left = Math.max(0, 4 - own - other);
    const shares = [0, 1, 2, 3, 4].map((wanted) => shareOfFour(own, left, wanted));
    return { tie: shares[2], point: shares[3] + shares[4] - shares[0] - shares[1] };
  }),
);

export function expectedBarmila(own, other) {
  const sevens = RACES_OF_FOUR[countOf(own, 7)][countOf(other, 7)];
  return sevens.point + sevens.tie * RACES_OF_FOUR[countOf(own, 6)][countOf(other, 6)].point;
}

// ---- hands.mjs ----------------------------------------------------------------------------------

// What the moving seat can guess of the other hands, from the unseen cards and the clues.

/** How much less likely a seat is to hold a value that it passed up, by the way in which it did. */
export const PASSED_FACTORS = [0.15, 0.6, 0.1];

/** The weight of a card that a seat is known to hold: more than all the unseen cards together. */
const KNOWN = 1000;

/** The guess for the latest turn. Arrays by value begin at index 1. */
export const outlook = {
  elsewhere: 0, // the unseen cards, and a cut card that another seat holds
  weights: [0, 1, 2, 3].map(() => new Float64Array(11)), // by seats ahead and by value
  draws: new Float64Array(4 * 3), // by seats ahead: each draw's chance to be one given card
  nextWeights: new Float64Array(2 * 32), // of each set of low values, and of high ones
  nextHolds: new Float64Array(11), // the chance that the next seat holds each value
  cardWorth: new Float64Array(11), // of an unseen card of each value, on average
};

/** Fill the outlook. `reading` corrects the fixed guess. */
export function guessHands(turn, reading) {
  const { view, unseen, heldCut } = turn;
  const known = view.seat === view.starter ? null : heldCut;
  outlook.elsewhere = known ? unseen + unitOf(known) : unseen;
  for (let ahead = 1; ahead < view.rules.players; ahead++) {
    const isStarter = (view.seat + ahead) % view.rules.players === view.starter;
    guessHand(turn, reading, ahead, isStarter ? known : null);
  }
  const { elsewhere, weights, nextWeights } = outlook;
  for (let value = 1; value <= 10; value++) {
    const cards = ofValue(elsewhere, value);
    outlook.cardWorth[value] = worth(cards) / Math.max(1, sizeOf(cards));
    outlook.nextHolds[value] = holds(1, weights[1][value]);
  }
  for (let values = 1; values < 32; values++) {
    const lowest = 32 - Math.clz32(values & -values);
    const rest = values & (values - 1);
    nextWeights[values] = nextWeights[rest] + weights[1][lowest];
    nextWeights[32 + values] = nextWeights[32 + rest] + weights[1][5 + lowest];
  }
}

function guessHand({ view, unseen, clues }, reading, ahead, known) {
  const weights = outlook.weights[ahead];
  const held = view.hand_sizes[(view.seat + ahead) % view.rules.players];
  const size = sizeOf(unseen);
  const draws = held ? held - (known ? 1 : 0) : Math.min(3, view.deck_size);
  for (let drawn = 0; drawn < 3; drawn++) {
    outlook.draws[3 * ahead + drawn] = drawn < draws ? 1 / Math.max(1, size - drawn) : 0;
  }
  let total = 0;
  for (let value = 1; value <= 10; value++) {
    weights[value] = countOf(unseen, value);
    if (0 < held && held < size) {
      weights[value] *= reading[10 * ahead + value - 11];
      for (let way = 0; way < 3; way++) {
        if ((clues[ahead].passed[way] >> value) & 1) weights[value] *= PASSED_FACTORS[way];
      }
    }
    total += weights[value];
  }
  for (let value = 1; value <= 10; value++) weights[value] *= size / Math.max(total, 1e-6);
  if (known) weights[valueOf(known)] = KNOWN;
}

/** The chance that a seat holds any of some cards, given their total weight. */
export function holds(ahead, weight) {
  if (weight >= KNOWN) return 1;
  let without = 1;
  for (let drawn = 0; drawn < 3; drawn++) {
    without *= Math.max(0, 1 - weight * outlook.draws[3 * ahead + drawn]);
  }
  return 1 - without;
}

/** The chance that the next seat holds any of some values, where bit v stands for value v. */
export const nextHoldsAny = (values) =>
  holds(1, outlook.nextWeights[(values >> 1) & 31] + outlook.nextWeights[32 + (values >> 6)]);

// ---- replies.mjs --------------------------------------------------------------------------------

// A rough look past a move: the next seat's reply with each value, and this hand's answer to it.

const LAID_SHARE = 0.3; // of a laid card's worth counts as lost
const EXPOSED_SHARE = 0.4; // of a table's worth counts as lost if the next seat can capture on it
const LATER_SHARE = 0.5; // how much the hand's last card counts
const LATER_WORTH = 12; // what that card is taken to capture besides an equal card
const SWEEP_FEAR = 10; // what a reply loses, times the cards that could then sweep and hand's size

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

// ---- moves.mjs ----------------------------------------------------------------------------------

// Version 0 of the features: the position after a move, as the moving seat can know it.

const WIN_BY_TWO_HORIZON = 3;

/** Shkobba's agents/features/v0/moves.py says what each one means. */
const { vector, starts, parts: row } = layOut({
  table: 10, table_diamonds: 10, hand: 10, hand_diamonds: 10, unseen: 10, unseen_diamonds: 10,
  next_holds: 10, gains: 10, threats: 10, replies: 10, answers: 10,
  move: 4, layout: 3, reply: 4, follow_up: 3, bait: 2, exchange: 4,
  margin: 1, points: 5, leads: 2, sevens: 2, sixes: 2, ten_diamonds: 2, last_capturer: 1,
  stage: 4, hand_size: 3, place: 2, options: 2, match: 4, near: 10,
  others_hold: 20, others_reply: 2, third: 1,
});
const takes = new Int32Array(11);

/**
 * `describing(turn, reading)` gives a function from each of the turn's candidates to its features,
 * which the next call overwrites. The column `margin` is the critic's first guess.
 */
export const FEATURES_V0 = {
  size: vector.length,
  margin: starts.margin,
  passedFactors: PASSED_FACTORS,
  describing(turn, reading) {
    guessHands(turn, reading);
    describeTurn(turn);
    return (candidate) => describeMove(turn, candidate);
  },
};

function describeMove(turn, { move, card, taken }) {
  const { view, atCut, inHands } = turn;
  const hand = atCut ? (move === "keep" ? card : 0) : turn.hand - card;
  const table = atCut ? card - hand : turn.table + (taken ? -taken : card);
  const isLastCard = inHands === 1 && view.deck_size === 0;
  const shkobba = taken && !table && (view.rules.last_card_shkobba || !isLastCard) ? 1 : 0;
  row.move[0] = atCut ? 0 : (taken ? worth(card + taken) : -worth(card)) / POINT;
  row.move[1] = taken ? 1 : 0;
  row.move[2] = shkobba;
  row.move[3] = worth(hand) / POINT;
  countValues(hand, row.hand, row.hand_diamonds);
  describeTable(view.rules.players, table, hand);
  describeRaces(turn, taken && card + taken, shkobba);
  return vector;
}

function countValues(cards, counts, diamonds) {
  for (let value = 1; value <= 10; value++) {
    counts[value - 1] = countOf(cards, value) / 2;
    diamonds[value - 1] = hasDiamond(cards, value);
  }
}

function describeTurn({ view, atCut, inHands, unseen, clues }) {
  const { players, last_card_shkobba } = view.rules;
  countValues(unseen, row.unseen, row.unseen_diamonds);
  for (let value = 1; value <= 10; value++) {
    row.next_holds[value - 1] = outlook.nextHolds[value];
    row.others_hold[value - 1] = players > 2 ? holds(2, outlook.weights[2][value]) : 0;
    row.others_hold[value + 9] = players > 2 ? holds(3, outlook.weights[3][value]) : 0;
  }
  row.stage[0] = view.deck_size / 32;
  row.stage[1] = Number(atCut);
  row.stage[2] = Number(view.deck_size === 3 * players);
  row.stage[3] = Number(view.deck_size === 0);
  for (let size = 1; size <= 3; size++) row.hand_size[size - 1] = Number(view.hand.length === size);
  const place = (view.seat - view.starter) & (players - 1);
  row.place[0] = Number(place === 0);
  row.place[1] = Number(place === players - 1);
  row.third[0] = Number(place === 2);
  const accountedFor = view.hand_sizes[(view.seat + 1) % players] + sizeOf(clues[1].played);
  row.options[0] = Number(last_card_shkobba);
  row.options[1] = Number(inHands > 0 && accountedFor < 3);
}

/** The mean of a seat's best gain: each value counts where the seat holds it and none better. */
function expectedReply(ahead) {
  let left = 0;
  for (let value = 1; value <= 10; value++) if (row.gains[value - 1] > 0) left |= 1 << value;
  let mean = 0;
  let better = 0;
  let heldBefore = 0;
  while (left) {
    let top = 0;
    let topGain = 0;
    for (let rest = left; rest; rest &= rest - 1) {
      const value = 31 - Math.clz32(rest & -rest);
      const gain = row.gains[value - 1] + outlook.cardWorth[value] / POINT;
      if (gain > topGain) {
        top = value;
        topGain = gain;
      }
    }
    left ^= 1 << top;
    better += outlook.weights[ahead][top];
    const held = holds(ahead, better);
    mean += topGain * (held - heldBefore);
    heldBefore = held;
  }
  return mean;
}

const canSweep = (hand, total) => 0 < total && total <= 10 && ofValue(hand, total) !== 0;

function describeTable(players, table, hand) {
  const total = totalOf(table);
  countValues(table, row.table, row.table_diamonds);
  row.layout[0] = Math.min(sizeOf(table), 12) / 4;
  row.layout[1] = Math.min(total, 40) / 20;
  row.layout[2] = table ? 0 : 1;
  writeTakes(table, 10, takes);
  describeExchange(table, total, hand, takes, row);

  let capturing = 0;
  let bestOwn = 0;
  let ownCaptures = 0;
  let baitLaid = 0;
  let baitTaken = 0;
  for (let value = 1; value <= 10; value++) {
    const gain = (worth(takes[value]) + (value === total ? POINT : 0)) / POINT;
    const weight = outlook.weights[1][value];
    const own = ofValue(hand, value);
    row.gains[value - 1] = gain;
    row.threats[value - 1] = gain * outlook.nextHolds[value];
    if (gain === 0) {
      if (canSweep(hand, total + value)) baitLaid += weight;
      continue;
    }
    capturing += weight;
    if (canSweep(hand, total - value)) baitTaken += weight;
    if (own) bestOwn = Math.max(bestOwn, gain + worth(lowestCard(own)) / POINT);
    ownCaptures += sizeOf(own);
  }

  row.reply[0] = expectedReply(1);
  row.reply[1] = holds(1, capturing);
  row.reply[2] = 0 < total && total <= 10 ? outlook.nextHolds[total] : 0;
  row.reply[3] = row.gains[7 - 1] > 0 ? outlook.nextHolds[7] : 0;
  row.follow_up[0] = bestOwn;
  row.follow_up[1] = ownCaptures;
  row.follow_up[2] = Number(canSweep(hand, total));
  row.bait[0] = holds(1, baitLaid);
  row.bait[1] = holds(1, baitTaken);
  row.others_reply[0] = players > 2 ? expectedReply(2) : 0;
  row.others_reply[1] = players > 2 ? expectedReply(3) : 0;
}

/** The target of a plain match that asks about as much of this round as the real match does. */
function targetTold({ rules, scores }) {
  if (rules.win_by === 1 || rules.target === ROUND_ONLY) return rules.target;
  return Math.max(rules.target, Math.min(scores[0], scores[1]) + WIN_BY_TWO_HORIZON);
}

function describeRaces({ view, piles }, won, shkobba) {
  const side = view.seat % 2;
  const own = piles[0] + won;
  const other = piles[1];
  const shkobbas = view.shkobbas[side] + shkobba - view.shkobbas[1 - side];
  row.points[0] = expectedLead(sizeOf(own), sizeOf(other), 40, 2.2);
  row.points[1] = expectedLead(diamondsIn(own), diamondsIn(other), 10, 1.1);
  row.points[2] = expectedBarmila(own, other);
  row.points[3] = hasDiamond(own, 7) - hasDiamond(other, 7);
  row.points[4] = shkobbas / 4;
  row.margin[0] = row.points[0] + row.points[1] + row.points[2] + row.points[3] + shkobbas;
  row.leads[0] = (sizeOf(own) - sizeOf(other)) / 10;
  row.leads[1] = (diamondsIn(own) - diamondsIn(other)) / 4;
  if (won || view.last_capturer === side) row.last_capturer[0] = 1;
  else row.last_capturer[0] = view.last_capturer === null ? 0 : -1;

  const target = targetTold(view);
  const forMatch = target === ROUND_ONLY ? 0 : 1;
  let lead = 0;
  for (let whose = 0; whose < 2; whose++) {
    const pile = whose ? other : own;
    row.sevens[whose] = countOf(pile, 7) / 2;
    row.sixes[whose] = countOf(pile, 6) / 2;
    const possible = view.rules.ten_diamonds_wins && !diamondsIn(whose ? own : other);
    row.ten_diamonds[whose] = possible ? (diamondsIn(pile) / 8) ** 2 : 0;
    const sure = view.shkobbas[side ^ whose] + (whose ? 0 : shkobba) + hasDiamond(pile, 7);
    const needed = Math.max(0, target - view.scores[side ^ whose]) - sure;
    lead += whose ? needed : -needed;
    row.match[2 + whose] = (forMatch * Math.max(0, 16 - needed)) / 16;
    for (let points = 0; points < 5; points++) {
      row.near[5 * whose + points] = needed <= points ? forMatch : 0;
    }
  }
  row.match[0] = forMatch;
  row.match[1] = (forMatch * Math.min(12, Math.max(-12, lead))) / 6;
}
