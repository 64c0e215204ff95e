// Rollouts, the search of `expert`: the network plays each move out in the same believed worlds.

import { withProbabilities } from "../network/network.mjs";
import { worldsOf } from "./beliefs.mjs";
import { repeat } from "./budget.mjs";
import { playoutsFrom } from "./playouts.mjs";
import { rootOf } from "./tree.mjs";

/** The gain in points that makes a move e times likelier than the policy has it. */
const ANCHOR = 0.005;
/** A gain with this standard error counts by half, so that a small budget does no harm. */
const DOUBT = 0.06;
/** About how far the critic's values are from the truth. */
const CRITIC_ERROR = 0.15;
/** A move is given up when so many more standard errors of gain would not get it played. */
const SURE = 2.5;

/** On a crowded table, only so many of the policy's likeliest moves are played out. */
const MOST_MOVES = 10;

/** Draws go on until they are so many times the distinct worlds, which have then all been met. */
const DRAWS_A_WORLD = 16;
const FEWEST_DRAWS = 4096;
/** A search ends when it has met so many distinct worlds, since it keeps them all. */
const MOST_KEPT = 50_000;

/** The moves with the values that playouts find, and with probabilities that lean to those. */
export function* rollOut(view, weighed, { deadline, ...tools }) {
  const { step, result } = race(view, weighed, tools);
  yield* repeat(step, deadline);
  return result();
}

/**
 * Each move is measured by its gain over the policy's own, world by world. `step` draws one world,
 * and says whether another is wanted. Unless the search is `thorough`, it gives up hopeless moves.
 */
function race(view, { moves, payoffs }, { judge, random, worlds, thorough }) {
  const root = rootOf(view);
  const draw = worldsOf(root, view, judge, random);
  const playOut = playoutsFrom(root, judge, payoffs);
  const ranked = moves
    .map((_, index) => index)
    .sort((a, b) => moves[b].logit - moves[a].logit || a - b);
  const usual = ranked[0];
  const means = moves.map(newMean); // Of the usual move's value, and of the others' gains over it.
  let rivals = ranked.slice(1, MOST_MOVES);
  const results = new Map();
  const met = new Set();
  let [draws, likelihoods, squares] = [0, 0, 0];

  const logitAt = (index, gain) => moves[index].logit + gain / ANCHOR;
  const hasHope = (index) =>
    logitAt(index, meanOf(means[index]) + SURE * errorOf(means[index])) > moves[usual].logit;

  function step() {
    const world = draw();
    met.add(world);
    likelihoods += world.likelihood;
    squares += world.likelihood ** 2;
    draws += 1;
    if (results.has(world)) count(results.get(world), world.likelihood);
    else meet(world);
    if (!thorough && draws % 8 === 0) rivals = rivals.filter(hasHope);
    const exhausted = draws >= Math.max(FEWEST_DRAWS, DRAWS_A_WORLD * met.size);
    return rivals.length > 0 && !exhausted && results.size < worlds && met.size < MOST_KEPT;
  }

  /** An unlikely world is seldom played out, and then counts for all that were passed over. */
  function meet(world) {
    const typical = squares / likelihoods; // The true world's expected likelihood.
    const weight = Math.max(world.likelihood, typical);
    if (random() * weight > world.likelihood) return;
    const values = [];
    for (const index of [usual, ...rivals]) values[index] = playOut(world.hands, moves[index]);
    results.set(world, values);
    count(values, weight);
  }

  function count(values, weight) {
    add(means[usual], values[usual], weight);
    for (const index of rivals) add(means[index], values[index] - values[usual], weight);
  }

  /** A mean that is still rough stays near the critic's guess. */
  const found = (index, guess) =>
    guess + trustIn(means[index], CRITIC_ERROR) * (meanOf(means[index]) - guess);
  function searched({ move, logit, value }, index) {
    const base = found(usual, moves[usual].value);
    if (index === usual) return { move, logit, value: base };
    if (!means[index].weights) return { move, logit, value: base + value - moves[usual].value };
    const gain = trustIn(means[index], DOUBT) * meanOf(means[index]);
    const lead = found(index, value - moves[usual].value);
    return { move, logit: logitAt(index, gain), value: base + lead };
  }

  return { step, result: () => withProbabilities(moves.map(searched)) };
}

// A weighted mean, with its standard error.

const newMean = () => ({ weights: 0, squaredWeights: 0, total: 0, squares: 0 });
const meanOf = ({ total, weights }) => total / weights;
const trustIn = (mean, doubt) => 1 / (1 + (errorOf(mean) / doubt) ** 2);

function add(mean, value, weight) {
  mean.weights += weight;
  mean.squaredWeights += weight * weight;
  mean.total += weight * value;
  mean.squares += weight * value * value;
}

/** A few worlds that happen to agree prove little, so one is taken to be a point off. */
function errorOf(mean) {
  const worlds = mean.weights ** 2 / mean.squaredWeights;
  const variance = mean.squares / mean.weights - meanOf(mean) ** 2;
  return Math.sqrt((variance + 1 / worlds) / worlds);
}
