// A look ahead: what this side can expect to gain over the next few moves, by expectimax.
//
// It follows every value that each other seat could play, and this hand's best answers. A seat
// prefers the cards that appeal to it, so each one that it plays also changes the guess at the rest
// of its hand. The Python modules say what each constant means.

import {
  FEARED_CAPTURE, FEARED_CARD, FEARED_SWEEP, FLOOR, FOLLOW_UP, LAID_SHARE, PLAYED_SHARE,
  TEMPERATURE,
} from "python:shkobba_agents.features.choices";
import {
  DEALT_CAPTURE, DEALT_CARD, DEALT_REST, DEALT_SWEEP, DEPTH, LEFT_CAPTURE, LEFT_CARD, LEFT_REST,
  LEFT_SWEEP,
} from "python:shkobba_agents.features.expectimax";
import { countOf, lowestCard } from "../game/kinds.mjs";
import { sizeOf } from "./turn.mjs";
import { CAPTORS, chanceToHold, lowestRank, ofRank, SUMS, TAKERS, TAKES } from "./tables.mjs";

// What a table exposes: for a seat's choice, at the end of a line, and at the end of a deal.
const FEARED = { card: FEARED_CARD, capture: FEARED_CAPTURE, sweep: FEARED_SWEEP, rest: 0 };
const LEFT = { card: LEFT_CARD, capture: LEFT_CAPTURE, sweep: LEFT_SWEEP, rest: LEFT_REST };
const DEALT = { card: DEALT_CARD, capture: DEALT_CAPTURE, sweep: DEALT_SWEEP, rest: DEALT_REST };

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
