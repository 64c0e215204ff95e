// createBot's player: it weighs a view with the export's networks, and perhaps with a search.

import { networkOf } from "../network/network.mjs";
import { rollOut } from "../search/rollouts.mjs";
import { isSolved } from "../search/solver.mjs";
import { NETWORKS } from "export:weights";
import { stakesOf } from "./odds.mjs";
import { weighSensibly } from "./sensible.mjs";

/** A network is decoded when it is first needed, and all bots share it. */
const decoded = new Map();

function networkFor({ rules }) {
  const stored = NETWORKS[rules.players];
  if (!decoded.has(stored)) {
    decoded.set(stored, { ...networkOf(stored), stakes: stakesOf(stored) });
  }
  return decoded.get(stored);
}

function* network(view) {
  const { judge, stakes } = networkFor(view);
  return { moves: judge(view), ...stakes(view) };
}

/** A player for one move, as player.mjs describes them. Its time starts now. */
export function playerFor({ bot, thorough, budget, random }) {
  const deadline = Date.now() + budget.milliseconds;

  function* search(view) {
    const weighed = yield* network(view);
    // At the cut the worlds differ in the whole deck, which takes more of them than a move affords.
    if (weighed.moves.length === 1 || view.deck_size === 40) return weighed;
    const { judge } = networkFor(view);
    const tools = { judge, random, thorough, worlds: budget.worlds, deadline };
    return { ...weighed, moves: yield* rollOut(view, weighed, tools) };
  }

  function* weigh(view) {
    const agent = bot.search === "none" ? network : search;
    const weighed = isSolved(view)
      ? { ...(yield* network(view)), factors: networkFor(view).guess(view) }
      : yield* (bot.sensible ? weighSensibly(view, network, agent) : agent(view));
    return { ...weighed, moves: weighed.moves.map(({ logit, ...shown }) => shown) };
  }

  return { bot, weigh, random };
}
