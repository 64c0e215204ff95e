// The levels' search in the fifth deal: the best reply to the network's policy, on exact values.
// It is the twin of Python's endgame/reply.py.

import { LAST_DEAL } from "python:shkobba_env.endgame.last_deal";
import { LEAST_HAND, LEAST_MOVE, LEAST_REPLY } from "python:shkobba_agents.endgame.reply";
import { FEW_CARDS, MOST_ON_TABLE, SOFTENING, TIE_BREAK } from "python:shkobba_agents.endgame.reply";
import { candidatesOf } from "../features/turn.mjs";
import { cardsOf, sum, unseenIn, without } from "../game/cards.mjs";
import { withProbabilities } from "../network/network.mjs";
import { believerAt } from "./beliefs.mjs";
import { until } from "./budget.mjs";
import { closeCalls, searched } from "./guided.mjs";
import { lastDealsFor } from "./solver.mjs";
import { childOf, finalValueAt, opinionAt, rootOf } from "./tree.mjs";
import { everyHand } from "./worlds.mjs";

export const inEndgame = ({ rules, deck_size, hand_sizes }, { solver, endgame }) =>
  solver && rules.players === 2 && deck_size === LAST_DEAL && sum(hand_sizes) <= endgame;

/** The moves with their exact values, and all the probability on the best of those valued in time. */
export function* bestReply(view, { moves, payoffs }, { bot, judge, deadline }) {
  const shareOf = (least) => least ** (bot.breadth ?? 1);
  const triesAll = sum(view.hand_sizes) <= FEW_CARDS;
  const close = closeCalls(moves, triesAll ? null : bot.within);
  const isLikely = ({ logit }) =>
    Math.exp((logit - close[0].logit) / SOFTENING) >= shareOf(LEAST_MOVE);
  const tried = triesAll || bot.breadth === null ? close : close.filter(isLikely);
  if (tried.length === 1 || view.table.length > MOST_ON_TABLE) return moves;

  const [root, us, lastDeal] = [rootOf(view), view.seat, lastDealsFor(view, payoffs)];
  const softened = (seen) =>
    withProbabilities(judge(seen).map(({ move, logit }) => ({ move, logit: logit / SOFTENING })));

  // These three give a sum over some `worlds`, each the other seat's `hand` with a `weight`.

  function* after(node, move, own, worlds) {
    const [child, card] = [childOf(node, move), [cardsOf(move)[0]]];
    const weight = sum(worlds.map((world) => world.weight));
    const final = finalValueAt(child, us, payoffs);
    if (final !== null) return weight * final;
    if (!sum(child.view.hand_sizes)) {
      yield;
      return weight * lastDeal(child.view);
    }
    if (child.view.seat !== us) return yield* theirTurn(child, without(own, card), worlds);
    const left = worlds.map(({ hand, weight }) => ({ hand: without(hand, card), weight }));
    return yield* bestOf(child, own, own, left, 1);
  }

  function* bestOf(node, hand, own, worlds, sign) {
    let best = -Infinity;
    for (const { move } of candidatesOf({ ...node.view, hand })) {
      best = Math.max(best, sign * (yield* after(node, move, own, worlds)));
    }
    return sign * best;
  }

  /** The other seat follows the policy, but with its last card takes what is best for it. */
  function* theirTurn(node, own, worlds) {
    const byMove = new Map();
    let total = 0;
    for (const world of worlds) {
      const { hand, weight } = world;
      if (hand.length === 1) {
        total += yield* bestOf(node, hand, own, [world], -1);
        continue;
      }
      const replies = opinionAt(node, hand, softened);
      const likely = nearTheTop(replies, "probability", shareOf(LEAST_REPLY));
      const scale = weight / sum(likely.map(({ probability }) => probability));
      for (const { move, probability } of likely) {
        byMove.set(move, [...(byMove.get(move) ?? []), { hand, weight: probability * scale }]);
      }
      yield;
    }
    for (const [move, group] of byMove) total += yield* after(node, move, own, group);
    return total;
  }

  function* valueEach(found) {
    const [likelihoodOf, weighed] = [believerAt(root, softened), []];
    for (const { hand, ways } of everyHand(unseenIn(view), view.hand_sizes[1 - us])) {
      const likelihood = likelihoodOf(us ? [hand, view.hand] : [view.hand, hand]);
      weighed.push({ hand, likelihood, weight: ways * likelihood });
      yield;
    }
    const worlds = nearTheTop(weighed, "likelihood", shareOf(LEAST_HAND));
    const weight = sum(worlds.map((world) => world.weight));
    for (const each of tried) {
      const value = (yield* after(root, each.move, view.hand, worlds)) / weight;
      found.push({ move: each, value, gain: value - (found[0]?.value ?? value) });
    }
  }

  const found = [];
  yield* until(deadline, valueEach(found));
  return searched(moves, found, TIE_BREAK);
}

function nearTheTop(items, key, share) {
  const top = Math.max(...items.map((item) => item[key]));
  return items.filter((item) => item[key] >= share * top);
}
