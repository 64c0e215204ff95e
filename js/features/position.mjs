// The block `position`: the position after a move, as the moving seat can know it.

import { POINT } from "python:shkobba_agents.features.estimates";
import { FEATURES, WIN_BY_TWO_HORIZON } from "python:shkobba_agents.features.position";
import { countOf, hasDiamond, lowestCard, ofValue } from "../game/kinds.mjs";
import { ROUND_ONLY } from "python:shkobba_agents.payoffs";
import { layOut } from "./layout.mjs";
import { sizeOf, totalOf } from "./turn.mjs";
import { diamondsIn, expectedBarmila, expectedLead, worth } from "./estimates.mjs";
import { holds, outlook } from "./hands.mjs";
import { describeExchange, writeTakes } from "./replies.mjs";

const { vector, starts, parts: row } = layOut(FEATURES);
const takes = new Int32Array(11);

export const position = {
  vector,
  starts,
  describing(turn) {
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
