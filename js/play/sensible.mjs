// Common sense on top of a network, a search or the solver: prizes, and the end of a match.
//
// A network that plays for the match learns next to nothing where the match is as good as decided,
// since all its moves are then paid alike. So it is asked again, for the round, and the match only
// rules moves out. policy.onnx does that by itself.

import { CLEARLY_BETTER, DECIDED, RISK, ROUNDING } from "python:shkobba_agents.wrappers.sensible";
import { MARGIN_SHARE, ROUND_ONLY } from "python:shkobba_agents.payoffs";
import { GOALS } from "export:settings";
import { haulOf, matchPoints, outrightWins, outshines } from "./prizes.mjs";

/**
 * The network's opinion of a view, or that of an `agent` that plays by it, made sensible.
 * Both are generators like a player's `weigh`, and must play for the round if the target is 0.
 */
export function* weighSensibly(view, network, agent = network) {
  if (GOALS[view.rules.players] === "round") {
    const weighed = yield* agent(view);
    const { moves } = weighed;
    const allowed = winsOr(view, moves, moves.map(() => true));
    const kept = withoutPassedPrizes(view, moves, allowed, CLEARLY_BETTER);
    return { ...weighed, moves: withWinsAt(10, view, among(moves, kept)) };
  }

  const first = yield* network(view);
  const decided = isDecided(chancesOf(first));
  const asked = decided ? { ...view, rules: { ...view.rules, target: ROUND_ONLY } } : view;
  const { moves } = decided || agent !== network ? yield* agent(asked) : first;
  const chances = chancesOf(decided ? first : { moves, odds: first.odds });
  const allowed = winsOr(view, moves, allowedMoves(view, moves, chances, decided));

  // The critic cannot tell a decided match's safe moves apart, so the points rank them.
  const mostPoints = Math.max(...moves.map(({ value }, row) => (allowed[row] ? value : -Infinity)));
  const [bestChance, before, pointValue] = [Math.max(...chances), first.odds[0], first.odds[1]];
  const kept = withoutPassedPrizes(view, moves, allowed, CLEARLY_BETTER);
  const valued = among(moves, kept).map((each, row) => {
    const chance = decided && allowed[row] ? bestChance : chances[row];
    const behind = decided ? Math.min(0, each.value - mostPoints) : 0;
    return { ...each, value: (chance - before) / pointValue + MARGIN_SHARE * behind };
  });
  return { ...first, moves: withWinsAt((1 - before) / pointValue, view, valued) };
}

/** The solver's moves, taking prizes and winning points. With two players they only break ties. */
export function solvedSensibly(view, moves, odds) {
  let margin = view.rules.players === 2 ? ROUNDING : CLEARLY_BETTER;
  let allowed = moves.map(() => true);
  if (GOALS[view.rules.players] === "match") {
    const chances = chancesOf({ moves, odds });
    allowed = allowedMoves(view, moves, chances, false);
    if (isDecided(chances)) margin = Math.max(ROUNDING, margin * MARGIN_SHARE);
  }
  const kept = withoutPassedPrizes(view, moves, winsOr(view, moves, allowed), margin);
  return bestKept(moves, kept);
}

const chancesOf = ({ moves, odds }) =>
  moves.map(({ value }) => Math.min(1, Math.max(0, odds[0] + value * odds[1])));

function isDecided(chances) {
  const best = Math.max(...chances);
  return best >= DECIDED || best <= 1 - DECIDED;
}

const haulsOf = (view, moves) => moves.map(({ move }) => haulOf(view, move));

/** The safe moves that reach the target, if any do. Else the safe ones, or all if undecided. */
function allowedMoves(view, moves, chances, decided) {
  const enough = Math.max(...chances) - RISK;
  const safe = chances.map((chance) => chance >= enough);
  const winning = matchPoints(view, haulsOf(view, moves)).map((wins, row) => wins && safe[row]);
  return winning.includes(true) ? winning : safe.map((isSafe) => isSafe || !decided);
}

/** Ten diamonds are too rare for a network to learn their worth, so they overrule it. */
function winsOr(view, moves, allowed) {
  const wins = outrightWins(view, haulsOf(view, moves));
  return wins.includes(true) ? wins : allowed;
}

function withWinsAt(value, view, moves) {
  const wins = outrightWins(view, haulsOf(view, moves));
  return moves.map((each, row) => (wins[row] ? { ...each, value } : each));
}

/** The allowed moves, less those that pass up a prize and gain at most the margin. */
function withoutPassedPrizes(view, moves, allowed, margin) {
  const hauls = haulsOf(view, moves);
  const passes = (row) => (haul, prize) =>
    allowed[prize] && moves[row].value <= moves[prize].value + margin && outshines(haul, hauls[row]);
  return allowed.map((isAllowed, row) => isAllowed && !hauls.some(passes(row)));
}

/** The moves with all the probability on those kept. If a search gave them none, values decide. */
function among(moves, kept) {
  const shares = moves.map(({ probability }, row) => (kept[row] ? probability : 0));
  const total = shares.reduce((all, share) => all + share);
  if (total === 0) return bestKept(moves, kept);
  return moves.map((each, row) => ({ ...each, probability: shares[row] / total }));
}

function bestKept(moves, kept) {
  const values = moves.map(({ value }, row) => (kept[row] ? value : -Infinity));
  const best = values.indexOf(Math.max(...values));
  return moves.map((each, row) => ({ ...each, probability: Number(row === best) }));
}
