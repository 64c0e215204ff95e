// Part of a Shkobba bot, written by `shkobba export`.

import { FEATURES_V0, RACES_OF_FOUR, diamondsIn, expectedLead, outlook } from "./v0.mjs";
import { countOf, hasDiamond, lowestCard, lowestValue } from "../game.mjs";
import { layOut, sizeOf } from "../network.mjs";

// ---- tables.mjs ---------------------------------------------------------------------------------

// What the look ahead looks up, in place of working it out.
//
// A card must take an equal one, so a table is nearly a set of values: ten bits, of which bit v
// stands for the value v + 1. In this folder a `rank` is such a v.

export const lowestRank = (ranks) => 31 - Math.clz32(ranks & -ranks);

/** The bits of a packed set that count the cards of this rank. */
export const ofRank = (rank) => 7 << (3 * rank);

/** By table: the sum of its values, and the cards that could capture on it, as a packed mask. */
export const SUMS = new Int8Array(1024);
export const CAPTORS = new Int32Array(1024);

/** By table and rank: the set that a card of that rank takes, and the cards that would take it. */
export const TAKES = new Int16Array(1024 * 10);
export const TAKERS = new Int32Array(1024 * 10);

function fillTakes() {
  const worths = new Int16Array(1024);
  const sums = [];
  for (let set = 1; set < 1024; set++) {
    const rank = lowestRank(set);
    SUMS[set] = SUMS[set & (set - 1)] + rank + 1;
    worths[set] = worths[set & (set - 1)] + 6 + (rank === 5 ? 12 : rank === 6 ? 33 : 0);
    if (SUMS[set] <= 10) sums.push(set);
  }
  // The last to be written wins: an equal card, else the sum of most worth, else the highest.
  const isSingle = (set) => Number((set & (set - 1)) === 0);
  sums.sort((a, b) => isSingle(a) - isSingle(b) || worths[a] - worths[b] || a - b);
  for (const taken of sums) {
    for (let table = taken; table < 1024; table = (table + 1) | taken) {
      TAKES[10 * table + SUMS[taken] - 1] = taken;
    }
  }
}

function fillTakers() {
  for (let table = 1; table < 1024; table++) {
    for (let rank = 0; rank < 10; rank++) {
      for (let taken = TAKES[10 * table + rank]; taken; taken &= taken - 1) {
        TAKERS[10 * table + lowestRank(taken)] |= ofRank(rank);
        CAPTORS[table] |= ofRank(rank);
      }
    }
  }
}

fillTakes();
fillTakers();

/** The chance that a hand of up to three cards, drawn from a pool, has a card of a part of it. */
export function chanceToHold(held, pool, part) {
  if (pool < held) return 1;
  const rest = pool - part;
  if (held === 1) return part / pool;
  if (held === 2) return 1 - (rest * (rest - 1)) / (pool * (pool - 1));
  return 1 - (rest * (rest - 1) * (rest - 2)) / (pool * (pool - 1) * (pool - 2));
}

// ---- look.mjs -----------------------------------------------------------------------------------

// A look ahead: what this side can expect to gain over the next few moves, by expectimax.
//
// It follows every value that each other seat could play, and this hand's best answers. A seat
// prefers the cards that appeal to it, so each one that it plays also changes the guess at the rest
// of its hand. Shkobba's agents/features/v1/look.py says what each constant means.

export const [DEPTH, WIDE_DEPTH] = [4, 2];
const PLAYED_SHARE = 0.3;
const LAID_SHARE = 0.2;
const TEMPERATURE = 0.17;
const FOLLOW_UP = 12;
const FLOOR = 0.05;

// What a table exposes: for a seat's choice, at the end of a line, and at the end of a deal.
const FEARED = { card: 1.25, capture: 0.85, sweep: 2, rest: 0 };
const LEFT = { card: 0.4, capture: 0.05, sweep: 1.45, rest: -0.15 };
const DEALT = { card: 1.3, capture: 0.45, sweep: 1.25, rest: 0.45 };

/** What all the lines after one move share. A line changes it on the way down, and puts it back. */
export const line = {
  players: 2,
  depth: DEPTH,
  lastDeal: false,
  public: 0, // the cards that the other seats take the next one to draw from
  hand: new Int8Array(2), // the ranks left to this seat; -1 for none
  handWorths: new Float64Array(2),
  tableWorths: new Float64Array(10), // of the card of each rank on the table
  unseenWorths: new Float64Array(10), // of an unseen card of each rank, on average
  factors: new Float64Array(4 * 10), // by seats ahead: how likely it has each card
};
const { hand, handWorths, tableWorths, unseenWorths, factors } = line;

/** By depth: a seat's factors before it plays, and by the rank played, those for the rest. */
const CHOICES = Array.from({ length: DEPTH }, () => {
  return { before: new Float64Array(10), kept: new Float64Array(10 * 10) };
});
const appeals = new Float64Array(10);
const captors = new Int32Array(10);

/**
 * What this side can expect to gain from a spot on, in points. The `doubled` ranks appear when
 * their twin is taken. `moves` were followed so far. `capturer` is 1 for this side, else -1 or 0.
 */
export function lookAhead(table, doubled, unseen, inHands, moves, capturer) {
  const ahead = (moves + 1) & (line.players - 1);
  if (inHands === 0 && line.lastDeal) return capturer * worthOf(table);
  if (inHands === 0 || moves === line.depth) return leaf(table, doubled, unseen, inHands, ahead);
  if (ahead > 0) return meanReply(table, doubled, unseen, inHands, moves, capturer);
  let best = -Infinity;
  for (let place = 0; place < 2; place++) {
    const rank = hand[place];
    if (rank < 0) continue;
    hand[place] = -1;
    const value = played(table, doubled, unseen, inHands, moves, capturer, rank, handWorths[place]);
    hand[place] = rank;
    best = Math.max(best, value);
  }
  return best;
}

function meanReply(table, doubled, unseen, inHands, moves, capturer) {
  const { before, kept } = CHOICES[moves];
  const first = 10 * ((moves + 1) & (line.players - 1));
  const keeps = heldOf(inHands) - 1;
  for (let rank = 0; rank < 10; rank++) before[rank] = factors[first + rank];
  if (keeps) weighChoices(table, doubled, inHands, before, kept);
  let mean = 0;
  let total = 0;
  for (let rank = 0; rank < 10; rank++) {
    if (!(unseen & ofRank(rank))) continue;
    const rest = unseen - lowestCard(unseen & ofRank(rank));
    let weight = before[rank] * countOf(unseen, rank + 1);
    if (keeps) {
      weight *= waysToKeep(kept, rank, rest, keeps);
      for (let other = 0; other < 10; other++) factors[first + other] = kept[10 * rank + other];
    }
    mean +=
      weight * played(table, doubled, rest, inHands, moves, capturer, rank, unseenWorths[rank]);
    total += weight;
  }
  for (let rank = 0; rank < 10; rank++) factors[first + rank] = before[rank];
  return mean / total;
}

/** What this side can expect if the seat to move plays a card of this rank and worth. */
function played(table, doubled, unseen, inHands, moves, capturer, rank, worth) {
  const taken = TAKES[10 * table + rank];
  if (taken) {
    const side = moves & 1 ? 1 : -1;
    const left = (table ^ taken) | (doubled & taken);
    const gain = worth + worthOf(taken) + shkobbaOf(left, inHands);
    return side * gain + lookAhead(left, doubled & ~taken, unseen, inHands - 1, moves + 1, side);
  }
  const before = tableWorths[rank];
  tableWorths[rank] = worth;
  const value = lookAhead(table | (1 << rank), doubled, unseen, inHands - 1, moves + 1, capturer);
  tableWorths[rank] = before;
  return value;
}

/** How many cards the seat to move has, or will be dealt. */
const heldOf = (inHands) => (inHands ? (inHands + line.players - 1) >> (line.players >> 1) : 3);

const shkobbaOf = (left, inHands) => (left === 0 && !(line.lastDeal && inHands === 1) ? 1 : 0);

/** The cards of the value that would empty the table. */
const sweepersOf = (table, doubled) =>
  table && SUMS[table] <= 10 && !doubled ? ofRank(SUMS[table] - 1) : 0;

function worthOf(ranks) {
  let total = 0;
  for (let rest = ranks; rest; rest &= rest - 1) total += tableWorths[lowestRank(rest)];
  return total;
}

/** What the seat to move stands to take, if its hand is drawn from `pool`. */
function exposed(table, sweepers, inHands, pool, shares) {
  const held = heldOf(inHands);
  const size = sizeOf(pool);
  let total = shares.capture * chanceToHold(held, size, sizeOf(pool & CAPTORS[table]));
  for (let rest = table; rest; rest &= rest - 1) {
    const rank = lowestRank(rest);
    const chance = chanceToHold(held, size, sizeOf(pool & TAKERS[10 * table + rank]));
    total += tableWorths[rank] * (shares.card * chance - shares.rest);
  }
  return sweepers
    ? total + shares.sweep * chanceToHold(held, size, sizeOf(pool & sweepers))
    : total;
}

/** What this side can expect of the table at the end of a line. */
function leaf(table, doubled, unseen, inHands, ahead) {
  const side = ahead & 1 ? -1 : 1;
  const sweepers = sweepersOf(table, doubled);
  if (inHands === 0) return side * exposed(table, sweepers, 0, unseen, DEALT);
  const stake = exposed(table, 0, inHands, unseen, LEFT);
  if (!(unseen & sweepers)) return side * stake;
  let total = 0;
  for (let rank = 0; rank < 10; rank++) {
    total += factors[10 * ahead + rank] * countOf(unseen, rank + 1);
  }
  const share = (factors[10 * ahead + SUMS[table] - 1] * sizeOf(unseen & sweepers)) / total;
  return side * (stake + LEFT.sweep * (1 - (1 - share) ** heldOf(inHands)));
}

/** Fill `kept`: a seat's factors, times the chance that it played each rank before each other. */
function weighChoices(table, doubled, inHands, before, kept) {
  for (let rank = 0; rank < 10; rank++) {
    const worth = unseenWorths[rank];
    const taken = TAKES[10 * table + rank];
    const left = taken ? (table ^ taken) | (doubled & taken) : table | (1 << rank);
    const gain = taken ? worth + worthOf(taken) + shkobbaOf(left, inHands) : -LAID_SHARE * worth;
    const lying = tableWorths[rank];
    if (!taken) tableWorths[rank] = worth;
    const fear = exposed(
      left,
      sweepersOf(left, doubled & ~taken),
      inHands - 1,
      line.public,
      FEARED,
    );
    tableWorths[rank] = lying;
    appeals[rank] = Math.exp((gain - fear - PLAYED_SHARE * worth) / TEMPERATURE);
    captors[rank] = CAPTORS[left];
  }
  for (let rank = 0; rank < 10; rank++) {
    for (let other = 0; other <= rank; other++) {
      const first = appeals[rank] * (captors[rank] & ofRank(other) ? FOLLOW_UP : 1);
      const second = appeals[other] * (captors[other] & ofRank(rank) ? FOLLOW_UP : 1);
      const chance = first / (first + second);
      kept[10 * rank + other] = before[other] * (FLOOR + chance);
      kept[10 * other + rank] = before[rank] * (FLOOR + 1 - chance);
    }
  }
}

/** The total weight of the hands of one or two cards that a seat may have kept. */
function waysToKeep(kept, rank, unseen, cards) {
  let total = 0;
  let squares = 0;
  for (let other = 0; other < 10; other++) {
    const weight = kept[10 * rank + other] * countOf(unseen, other + 1);
    total += weight;
    squares += weight * kept[10 * rank + other];
  }
  return cards === 1 ? total : total * total - squares;
}

// ---- moves.mjs ----------------------------------------------------------------------------------

// Version 1 of the features: what a look ahead finds, and then all of version 0.

const LOOK_SCALE = 2;
const BARMILA_SHARE = 0.8;
const HAYYA = 1.2; // What the seven of diamonds is worth, beyond a seven and a diamond.
const [LEAST_FACTOR, MOST_FACTOR] = [0.01, 20];

// `worths` are those of a card, and what a diamond, a seven and a six add to it.
const { vector, starts, parts } = layOut({ look: 1, worths: 4, old: FEATURES_V0.size });
const { worths } = parts;

export const FEATURES_V1 = {
  size: vector.length,
  margin: starts.old + FEATURES_V0.margin,
  passedFactors: FEATURES_V0.passedFactors,
  describing(turn, reading) {
    const describeOld = FEATURES_V0.describing(turn, reading); // That also fills the outlook.
    startLines(turn.view);
    return (candidate) => {
      parts.old.set(describeOld(candidate));
      const { card, taken } = candidate;
      weighRaces(turn.piles[0] + (taken && card + taken), turn.piles[1]);
      parts.look[0] = turn.atCut ? 0 : LOOK_SCALE * lookAfter(turn, card, taken);
      return vector;
    };
  },
};

function startLines({ rules, deck_size }) {
  line.players = rules.players;
  line.lastDeal = deck_size === 0;
  line.depth = rules.players === 2 || line.lastDeal ? DEPTH : WIDE_DEPTH;
  for (let ahead = 1; ahead < rules.players; ahead++) {
    for (let value = 1; value <= 10; value++) {
      const factor = outlook.weights[ahead][value] / Math.max(1, countOf(outlook.elsewhere, value));
      line.factors[10 * ahead + value - 1] = Math.min(MOST_FACTOR, Math.max(LEAST_FACTOR, factor));
    }
  }
}

const karta = (own, other) => expectedLead(own, other, 40, 2.2);
const dinari = (own, other) => expectedLead(own, other, 10, 1.1);
const majority = (own, other) => RACES_OF_FOUR[own][other].point;
const tie = (own, other) => RACES_OF_FOUR[own][other].tie;

/** What a card is worth in a race for `all` cards, judged by who gets the next `stride` of them. */
function slope(race, own, other, all, stride = 1) {
  const step = Math.min(stride, Math.max(1, all - own - other));
  const won = race(Math.min(all, own + step), other);
  return (won - race(own, Math.min(all, other + step))) / (2 * step);
}

function weighRaces(own, other) {
  const [sevens, otherSevens] = [countOf(own, 7), countOf(other, 7)];
  const [sixes, otherSixes] = [countOf(own, 6), countOf(other, 6)];
  const bySixes = slope(tie, sevens, otherSevens, 4) * majority(sixes, otherSixes);
  worths[0] = slope(karta, sizeOf(own), sizeOf(other), 40, 3);
  worths[1] = slope(dinari, diamondsIn(own), diamondsIn(other), 10);
  worths[2] = BARMILA_SHARE * (slope(majority, sevens, otherSevens, 4) + bySixes);
  worths[3] = BARMILA_SHARE * tie(sevens, otherSevens) * slope(majority, sixes, otherSixes, 4);
}

/** Of those of the cards that have this value. */
function meanWorth(cards, value) {
  const diamonds = hasDiamond(cards, value) / Math.max(1, countOf(cards, value));
  const major = value === 7 ? worths[2] + HAYYA * diamonds : value === 6 ? worths[3] : 0;
  return worths[0] + worths[1] * diamonds + major;
}

function lookAfter({ view, hand, table: before, inHands }, card, taken) {
  const table = taken ? before - taken : before + card;
  const unseen = outlook.elsewhere;
  line.public = unseen + hand - card;
  let ranks = 0;
  let doubled = 0;
  for (let value = 1; value <= 10; value++) {
    if (countOf(table, value) > 0) ranks |= 1 << (value - 1);
    if (countOf(table, value) > 1) doubled |= 1 << (value - 1);
    line.tableWorths[value - 1] = meanWorth(table, value);
    line.unseenWorths[value - 1] = meanWorth(unseen, value);
  }
  line.hand.fill(-1);
  for (let place = 0, rest = hand - card; rest; place++, rest -= lowestCard(rest)) {
    line.hand[place] = lowestValue(rest) - 1;
    line.handWorths[place] = meanWorth(lowestCard(rest), lowestValue(rest));
  }
  const isOurs = taken || view.last_capturer === view.seat % 2;
  const capturer = isOurs ? 1 : view.last_capturer === null ? 0 : -1;
  return lookAhead(ranks, doubled, unseen, inHands - 1, 0, capturer);
}
