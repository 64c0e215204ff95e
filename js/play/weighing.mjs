// createBot's player: it weighs a view with the export's networks, and perhaps with a search.

import { networkOf } from "../network/network.mjs";
import { usualBudgetOf } from "../search/budget.mjs";
import { bestReply, inEndgame } from "../search/reply.mjs";
import { rollOut } from "../search/rollouts.mjs";
import { NETWORKS } from "export:weights";
import { stakesOf } from "./odds.mjs";
import { solves } from "./player.mjs";
import { weighSensibly } from "./sensible.mjs";

/** A network is decoded when it is first needed, and all bots share it. */
const decoded = new Map();

const networkFor = ({ rules }) => decoded.get(NETWORKS[rules.players]);

function* network(view) {
  if (!networkFor(view)) {
    const stored = NETWORKS[view.rules.players];
    decoded.set(stored, { ...networkOf(stored), stakes: stakesOf(stored) });
    yield; // Each part of a first move is slow, so the page gets to draw between them.
    networkFor(view).stakes(view);
    yield;
  }
  const { judge, stakes } = networkFor(view);
  return { moves: judge(view), ...stakes(view) };
}

/** A player for one move, as player.mjs describes them. Its time starts now. */
export function playerFor({ bot, budget = usualBudgetOf(bot), random }) {
  // The other levels make the same move on any engine, however slow.
  const deadline = bot.search === "none" ? Infinity : Date.now() + budget.milliseconds;

  function* search(view) {
    const [weighed, { judge, guess }] = [yield* network(view), networkFor(view)];
    const tools = { bot, judge, guess, random, worlds: budget.worlds, deadline };
    const moves = yield* (inEndgame(view, bot) ? bestReply : rollOut)(view, weighed, tools);
    return { ...weighed, moves };
  }

  function* weigh(view) {
    // At the cut the worlds differ in the whole deck, which takes more of them than a move affords.
    const searches = inEndgame(view, bot) || (bot.search !== "none" && view.deck_size < 40);
    const agent = searches ? search : network;
    const weighed = solves(bot, view)
      ? { ...(yield* network(view)), factors: networkFor(view).guess(view) }
      : yield* (bot.sensible ? weighSensibly(view, network, agent) : agent(view));
    return { ...weighed, moves: weighed.moves.map(({ logit, ...shown }) => shown) };
  }

  return { bot, weigh, random, deadline };
}
