// What the moving seat can guess of the other hands, from the unseen cards and the clues.

import { KNOWN, PASSED_FACTORS } from "python:shkobba_agents.features.hands";
import { valueOf } from "../game/cards.mjs";
import { countOf, ofValue, unitOf } from "../game/kinds.mjs";
import { sizeOf } from "./turn.mjs";
import { worth } from "./estimates.mjs";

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
