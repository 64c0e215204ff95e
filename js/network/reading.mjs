// A reading: a small network's correction of the fixed guess at the other seats' hands.

import { MOST_LOG_FACTOR } from "python:shkobba_agents.features.reading";
import { OBSERVATION, SCORE_SCALE, SHKOBBA_SCALE } from "python:shkobba_env.encoding.observations";
import { NUMBERS } from "../game/cards.mjs";
import { countOf } from "../game/kinds.mjs";
import { layOut } from "../features/layout.mjs";

const { vector: observation, starts: at } = layOut(OBSERVATION);
const factors = new Float64Array(3 * 10);

/**
 * For each other seat, from the next one on, and each value: how much likelier than guessed the
 * seat is to hold it. The next call overwrites the result.
 */
export function readHands(turn, reader) {
  const { view, inHands, clues } = turn;
  const hidden = view.deck_size > 0 || view.rules.players > 2;
  factors.fill(1);
  if (!reader || !hidden || inHands <= 1 || !clues.slice(1).some(({ played }) => played)) {
    return factors;
  }
  const logarithms = reader(observe(turn));
  for (let ahead = 1; ahead < clues.length; ahead++) {
    if (!clues[ahead].played) continue; // It has given nothing away.
    for (let index = 10 * ahead - 10; index < 10 * ahead; index++) {
      const logarithm = Math.min(MOST_LOG_FACTOR, Math.max(-MOST_LOG_FACTOR, logarithms[index]));
      factors[index] = Math.exp(logarithm);
    }
  }
  return factors;
}

/** The environments' observation, in the middle of a deal. */
function observe({ view, heldCut, clues }) {
  const { rules, seat, scores } = view;
  const side = seat % 2;
  observation.fill(0).fill(1, at.unseen, at.unseen + 40);
  mark(at.hand, view.hand);
  mark(at.table, view.table);
  mark(at.own_pile, view.piles[side]);
  mark(at.other_pile, view.piles[1 - side]);
  if (heldCut) mark(at.cut_card, [heldCut]);

  for (let ahead = 0; ahead < rules.players; ahead++) {
    observation[at.hand_sizes + ahead] = view.hand_sizes[(seat + ahead) % rules.players] / 3;
    if (ahead > 0) writeClue(clues[ahead], ahead - 1);
  }
  observation[at.starter + ((view.starter - seat) & (rules.players - 1))] = 1;
  observation[at.turn] = 1;
  observation[at.deck_size] = view.deck_size / 40;
  const beyond = Math.max(0, scores[0] - rules.target, scores[1] - rules.target);
  for (let whose = 0; whose < 2; whose++) {
    observation[at.last_capturer + whose] = Number(view.last_capturer === (side ^ whose));
    observation[at.shkobbas + whose] = view.shkobbas[side ^ whose] / SHKOBBA_SCALE;
    observation[at.scores + whose] = Math.max(0, scores[side ^ whose] - beyond) / SCORE_SCALE;
  }
  observation[at.target] = rules.target / SCORE_SCALE;
  observation[at.rules] = Number(rules.players === 4);
  observation[at.rules + 1] = Number(rules.last_card_shkobba);
  observation[at.rules + 2] = Number(rules.cut_shown);
  observation[at.rules + 3] = Number(rules.ten_diamonds_wins);
  return observation;
}

function mark(start, cards) {
  for (let index = 0; index < cards.length; index++) {
    const number = NUMBERS.get(cards[index]);
    observation[start + number] = 1;
    observation[at.unseen + number] = 0;
  }
}

function writeClue({ played, passed }, other) {
  for (let index = 0; index < 10; index++) {
    observation[at.played + 10 * other + index] = countOf(played, index + 1) / 3;
    for (let way = 0; way < 3; way++) {
      observation[at.passed + 30 * other + 10 * way + index] = (passed[way] >> (index + 1)) & 1;
    }
  }
}
