// The network: one small function that scores each legal move on its own, from its features.

import { PASSED_FACTORS } from "python:shkobba_agents.features.hands";
import { ROUND_ONLY } from "python:shkobba_agents.payoffs";
import { featuresOf } from "../features/blocks.mjs";
import { candidatesOf, turnOf } from "../features/turn.mjs";
import { perceptron } from "./perceptron.mjs";
import { readHands } from "./reading.mjs";

/**
 * Two functions of a view. `judge` gives its moves, each with a `logit`, a `probability` and a
 * `value`. `guess` gives a reading, times the fixed factors for what each seat passed up.
 */
export function networkOf({ blocks, sees_match, body: bodyLayers, reader: readerLayers }) {
  const features = featuresOf(blocks);
  const body = perceptron(bodyLayers);
  const reader = readerLayers && perceptron(readerLayers);
  const told = (view) =>
    turnOf(sees_match ? view : { ...view, rules: { ...view.rules, target: ROUND_ONLY } });

  function judge(view) {
    const turn = told(view);
    const describe = features.describing(turn, readHands(turn, reader));
    const moves = candidatesOf(view).map((candidate) => {
      const row = describe(candidate);
      const scores = body(row);
      const value = scores[1] + row[features.margin];
      return { move: candidate.move, logit: scores[0], probability: 0, value };
    });
    return withProbabilities(moves);
  }

  function guess(view) {
    const turn = told(view);
    const factors = readHands(turn, reader).slice();
    for (let ahead = 1; ahead < view.rules.players; ahead++) {
      for (const [way, values] of turn.clues[ahead].passed.entries()) {
        for (let value = 1; value <= 10; value++) {
          if ((values >> value) & 1) factors[10 * ahead + value - 11] *= PASSED_FACTORS[way];
        }
      }
    }
    return factors;
  }

  return { judge, guess };
}

/** Fill in the moves' probabilities: the softmax of their logits. */
export function withProbabilities(moves) {
  const top = moves.reduce((most, { logit }) => Math.max(most, logit), -Infinity);
  let total = 0;
  for (const move of moves) total += move.probability = Math.exp(move.logit - top);
  for (const move of moves) move.probability /= total;
  return moves;
}
