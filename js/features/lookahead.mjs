// The block `lookahead`: what this side can expect to gain in the next few moves.

import { DEPTH, WIDE_DEPTH } from "python:shkobba_agents.features.expectimax";
import { BARMILA_SHARE, FEATURES, HAYYA, LEAST_FACTOR, LOOK_SCALE, MOST_FACTOR } from "python:shkobba_agents.features.lookahead";
import { countOf, hasDiamond, lowestCard, lowestValue } from "../game/kinds.mjs";
import { layOut } from "./layout.mjs";
import { sizeOf } from "./turn.mjs";
import { diamondsIn, expectedLead, RACES_OF_FOUR } from "./estimates.mjs";
import { outlook } from "./hands.mjs";
import { line, lookAhead } from "./expectimax.mjs";

// `worths` are those of a card, and what a diamond, a seven and a six add to it.
const { vector, starts, parts } = layOut(FEATURES);
const { worths } = parts;

export const lookahead = {
  vector,
  starts,
  describing(turn) {
    startLines(turn.view);
    return ({ card, taken }) => {
      weighRaces(turn.piles[0] + (taken && card + taken), turn.piles[1]);
      parts.look[0] = turn.atCut ? 0 : LOOK_SCALE * lookAfter(turn, card, taken);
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
