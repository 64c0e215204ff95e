// Reviewing a player's moves in game records: what each loses, and how strong the player is.
//
// The critic values every move for the round. A move that it suspects is then searched, as
// Python's judge searches them all.

import { ROUND_ONLY } from "python:shkobba_agents.payoffs";
import { LABELS } from "python:shkobba_agents.review";
import { BOTS } from "export:settings";
import { candidatesOf } from "../features/turn.mjs";
import { CUT_MOVES, sum } from "../game/cards.mjs";
import { located, shown } from "../game/fields.mjs";
import { areAlike } from "../game/kinds.mjs";
import { replay, viewAt } from "../game/replay.mjs";
import { ROUND_MOVES } from "../game/rules.mjs";
import { assessView } from "../play/player.mjs";
import { playerFor } from "../play/weighing.mjs";
import { inEndgame } from "../search/reply.mjs";
import { isSolved } from "../search/solver.mjs";
import { evidenceOf, strengthOf } from "./strength.mjs";

/** A move is searched if the critic puts it so many points behind, in so many worlds. */
const SUSPECT = 0.4;
const BUDGET = { worlds: 32, milliseconds: Infinity };

const PLAIN = { sample: false, temperature: null, history: true };
const AS_HARD = { ...BOTS.hard, ...PLAIN, solver: "exact", endgame: 0, search: "none" };
const CRITIC = { ...AS_HARD, sensible: false };
const ROLLOUTS = { search: "rollouts", anchor: BOTS.expert.anchor, within: null, breadth: null };
/** Half of expert's deduction, and the fifth deal from where hard searches it, fit in a second. */
const ENDS = { solver: true, deduction: Math.ceil(BOTS.expert.deduction / 2) };
const JUDGE = { ...BOTS.hard, ...PLAIN, ...ROLLOUTS, ...ENDS, sensible: false };

/** A generator of the review of some records. `seat` is a number, or a name in their "players". */
export function* reviewing(records, seat) {
  const turns = [];
  for (const [number, record] of records.entries()) {
    const game = records.length > 1 ? located(`record ${number + 1}`, () => replay(record)) : replay(record);
    const own = seatIn(record, game.rules, seat);
    for (const turn of game.turns) {
      const view = turn.seat === own && viewAt(turn.position);
      if (view) turns.push({ record: number, view, move: turn.move, ...(yield* judged(view, turn.move)) });
      yield;
    }
  }

  const compared = turns.filter(({ agrees }) => agrees !== undefined);
  const rounds = sum(turns.map(({ view }) => (view.deck_size < 40) * view.rules.players)) / ROUND_MOVES;
  const labelOf = (loss) => Object.keys(LABELS).find((label) => loss >= LABELS[label]) ?? null;
  return {
    moves: turns.map(({ record, view, move, best, loss }) => ({
      record, round: view.round, move, best, loss, label: labelOf(loss),
    })),
    loss: rounds ? sum(turns.map(({ loss }) => loss)) / rounds : null,
    agreement: compared.length ? compared.filter(({ agrees }) => agrees).length / compared.length : null,
    strength: strengthOf(turns.flatMap(({ evidence }) => evidence ?? [])),
  };
}

function seatIn({ players }, rules, seat) {
  const own = typeof seat === "string" ? (players ?? []).indexOf(seat) : seat;
  if (Number.isInteger(own) && own >= 0 && own < rules.players) return own;
  throw new RangeError(
    `"seat" must be a number from 0 to ${rules.players - 1}, or a name in "players", not ${shown(seat)}.`,
  );
}

function* judged(view, move) {
  if (view.deck_size < 40 && candidatesOf(view).length === 1) return { best: move, loss: 0 };
  const forRound = { ...view, rules: { ...view.rules, target: ROUND_ONLY } };
  const isExact = isSolved(view) && view.rules.players === 2;
  const first = yield* opinion(forRound, CRITIC);
  const isSuspect = isSolved(view) || first.lossOf(move) >= SUSPECT; // The critic is poor in the last deal.
  const { best, lossOf } = isSuspect && !isExact ? yield* opinion(forRound, JUDGE) : first;
  const isSearched = !isExact && (isSolved(view) || inEndgame(view, BOTS.hard));
  return {
    best: lossOf(move) > 0 ? best : move,
    loss: lossOf(move),
    agrees: isSearched ? undefined : isSame((yield* opinion(view, AS_HARD)).best, move),
    evidence: evidenceOf(view, move, first.lossOf),
  };
}

/** A bot's move, and a function from any move to the points by which it is behind that one. */
function* opinion(view, bot) {
  const { move: best, moves } = yield* assessView(view, playerFor({ bot, budget: BUDGET, random: sameDraws() }));
  const valueOf = (move) => moves.find((each) => isSame(each.move, move)).value;
  return { best, lossOf: (move) => Math.max(0, valueOf(best) - valueOf(move)) };
}

const isSame = (move, other) => (CUT_MOVES.includes(move) ? move === other : areAlike(move, other));

/** The same random numbers for every search, so that a move always gets the same grade. */
function sameDraws() {
  let state = 123456789;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
