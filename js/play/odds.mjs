// The chance of winning a match from each score, and from that, what the end of a round is worth.

import { GOALS } from "export:settings";
import { MARGIN_SHARE, MIN_POINT_VALUE, ROUND_ONLY } from "python:shkobba_agents.payoffs";
import { TEN_DIAMONDS } from "python:shkobba_env.outcomes";
import { winnerAt } from "../game/rules.mjs";

const OVERTIME_ROUNDS = 60;
const SETTLED = 1e-7;

const SIZE = TEN_DIAMONDS + 1;
const pointsAt = (place) => (place === TEN_DIAMONDS ? 10 : place);
const tableOf = (entry) => {
  const table = new Float32Array(SIZE * SIZE);
  for (let own = 0; own < SIZE; own++) {
    for (let other = 0; other < SIZE; other++) table[own * SIZE + other] = entry(own, other);
  }
  return table;
};
const MARGINS = tableOf((own, other) => pointsAt(own) - pointsAt(other));

/**
 * A function from a view to its `payoffs` and `odds`, as player.mjs describes them. `outcomes`
 * counts a network's rounds, by the starting side's points and the other's.
 */
export function stakesOf({ outcomes }) {
  const byLead = [];
  let latest = {}; // The stakes stay the same for a whole round.
  return ({ rules, scores, starter, seat }) => {
    if (rules.target === ROUND_ONLY) return { payoffs: MARGINS, odds: [0.5, 0] };
    const first = starter % 2;
    const starts = seat % 2 === first;
    const needs = lowered(rules.target - scores[first], rules.target - scores[1 - first]);
    const { at, after } = (byLead[rules.win_by] ??= matchOdds(outcomes, rules.win_by));
    const now = at(...needs);
    if (latest.now === now && latest.starts === starts) return latest.stakes;

    const gain = (own, other) => (after(needs, own, other) - now.chance) / now.pointValue;
    const payoff = (own, other) =>
      (starts ? gain(own, other) : -gain(other, own)) + MARGIN_SHARE * MARGINS[own * SIZE + other];
    const payoffs = GOALS[rules.players] === "match" ? tableOf(payoff) : MARGINS;
    const odds = [starts ? now.chance : 1 - now.chance, now.pointValue];
    latest = { now, starts, stakes: { payoffs, odds } };
    return latest.stakes;
  };
}

/** Past the target only the lead matters, so both scores are lowered until one is short of it. */
function lowered(own, other) {
  const shift = Math.max(0, 1 - Math.min(own, other));
  return [own + shift, other + shift];
}

/** The starting side's chances, by the points that it needs and those that the other needs. */
function matchOdds(outcomes, winBy) {
  const rounds = roundsIn(outcomes);
  const mean = (of) => rounds.reduce((total, round) => total + round.share * of(round), 0);
  const marginSquare = mean(({ own, other }) => MARGINS[own * SIZE + other] ** 2);
  const known = new Map();
  const ahead = new Float64Array(128 * 128).fill(NaN); // By both scores less the target, from -64.

  function after(needs, own, other) {
    if (own === TEN_DIAMONDS || other === TEN_DIAMONDS) return Number(own === TEN_DIAMONDS);
    const first = own - needs[0];
    const second = other - needs[1];
    const place = 128 * (first + 64) + second + 64;
    if (Number.isNaN(ahead[place])) ahead[place] = chanceAt(first, second);
    return ahead[place];
  }

  function chanceAt(first, second) {
    const winner = winnerAt([first, second], 0, winBy);
    if (winner !== null) return 1 - winner;
    return 1 - at(...lowered(-second, -first)).chance; // The other side starts the next round.
  }

  function work(needs) {
    let chance = 0;
    let square = 0;
    for (let index = 0; index < rounds.length; index++) {
      const { own, other, share } = rounds[index];
      const then = after(needs, own, other);
      chance += share * then;
      square += share * then * then;
    }
    const swing = Math.sqrt(Math.max(0, square - chance * chance) / marginSquare);
    return { chance, pointValue: Math.max(MIN_POINT_VALUE, swing) };
  }

  function at(own, other) {
    if (!known.has(64 * own + other)) known.set(64 * own + other, work([own, other]));
    return known.get(64 * own + other);
  }

  // The last scores of a match can recur, so they are iterated until they settle.
  const lastScores = [[1, 1], [1, 2], [2, 1]];
  for (const [own, other] of lastScores) known.set(64 * own + other, { chance: 0.5 });
  for (let round = 0, change = 1; round < OVERTIME_ROUNDS && change > SETTLED; round++) {
    change = 0;
    for (const [own, other] of lastScores) {
      const better = work([own, other]);
      change += Math.abs(better.chance - at(own, other).chance);
      known.set(64 * own + other, better);
    }
    ahead.fill(NaN);
  }
  return { at, after };
}

/** The ends of a round that have been seen, each with its share. Before any, a rough guess. */
function roundsIn(outcomes) {
  const rounds = outcomes.flatMap((counts, own) =>
    counts.map((count, other) => {
      const guess = own * other === 0 && own + other <= 4 ? 1e-3 : 0;
      return { own, other, share: own + other ? count + guess : 0 };
    }),
  );
  const all = rounds.reduce((total, { share }) => total + share, 0);
  return rounds.filter(({ share }) => share).map((each) => ({ ...each, share: each.share / all }));
}
