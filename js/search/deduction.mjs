// The last deal's worlds, listed and weighed by the moves seen, as agents/search/deduction.py does.

import { COST_A_CARD, GOLDEN, GREEDY, NOISE, SLIP, TEMPERATURE } from "python:shkobba_agents.search.deduction";
import { sum, unseenIn } from "../game/cards.mjs";
import { pack } from "../game/kinds.mjs";
import { packedMove, packedMoves } from "./alphabeta.mjs";
import { gainOf } from "./rules-of-thumb.mjs";
import { pastOf, rootOf } from "./tree.mjs";
import { handsFrom } from "./worlds.mjs";

/**
 * Every way to deal the cards that the seat to move can't see if it holds the packed hand `own`, but
 * for plain suits. Each has the packed `hands` by seat, and a `weight`.
 */
export function listedWorlds({ seat, hand_sizes }, own, unseen) {
  const worlds = [];
  const at = (ahead) => (seat + ahead) % hand_sizes.length;
  if (hand_sizes.length === 2) return [{ hands: seat ? [unseen, own] : [own, unseen], weight: 1 }];
  const [next, partner, last] = [at(1), at(2), at(3)];
  for (const first of handsFrom(unseen, hand_sizes[next])) {
    const seconds = handsFrom(unseen - first.set, hand_sizes[partner]);
    for (let index = 0; index < seconds.length; index++) {
      const hands = [own, own, own, own];
      hands[next] = first.set;
      hands[partner] = seconds[index].set;
      hands[last] = unseen - first.set - seconds[index].set;
      worlds.push({ hands, weight: first.ways * seconds[index].ways });
    }
  }
  return worlds;
}

/** One world from each of `size` equal shares of the weights, which then add up to one. */
export function spreadOver(worlds, size) {
  const [total, kept] = [worlds.reduce((all, { weight }) => all + weight, 0), []];
  for (let index = 0, reached = 0, marks = 0; index < worlds.length; index++) {
    let weight = worlds[index].weight / total;
    if (worlds.length > size) {
      const before = marks;
      reached += weight * size;
      while (marks < size && marks + (((marks + 1) * GOLDEN) % 1) < reached) marks += 1;
      weight = (marks - before) / size;
    }
    if (weight) kept.push({ hands: worlds[index].hands, weight });
  }
  return kept;
}

/**
 * A function from a world's hands to the chance that the other seats would have played as they did;
 * or null if the deadline came first. `valueIn(view, hands, moves)` is the mover's value after those.
 */
export function* deduce(view, valueIn, budget, deadline) {
  const unseen = pack(unseenIn(view));
  const chances = view.hand_sizes.map(() => new Map());
  const since = view.hand_sizes.map(() => 0); // What each seat has played from that turn on.
  const turns = [];
  for (const past of pastOf(rootOf(view))) {
    const [then, move] = [past.node.view, packedMove(past.move)];
    const [seat, played] = [then.seat, (since[then.seat] += move.card)];
    if (seat === view.seat || !view.hand_sizes[seat]) continue;
    const others = pack(view.hand) + sum(since) - played + unseen;
    turns.push({ then, move, played, others, hands: handsFrom(unseen, view.hand_sizes[seat]) });
  }

  const time = budget / sum(turns.map(({ hands }) => hands.length));
  for (const { then, move, played, others, hands } of turns) {
    const table = pack(then.table);
    for (const { set } of hands) {
      const moves = packedMoves(played + set, table);
      const [careful, greedy] = chances[then.seat].get(set) ?? [1 - GREEDY, GREEDY];
      const logits = moves.length > 1 ? carefulLogits(then, moves, played + set, others - set, time, valueIn) : [0];
      const gains = moves.map((each) => gainOf(table, each));
      chances[then.seat].set(set, [careful * chanceOf(move, moves, logits), greedy * chanceOf(move, moves, gains)]);
      if ((yield) >= deadline) return null;
    }
  }
  return (hands) => hands.reduce((all, hand, seat) => all * sum(chances[seat].get(hand) ?? [1]), 1);
}

/** How the moves appeal to a seat with this hand, judging from the worlds that `time` allows. */
function carefulLogits(view, moves, hand, unseen, time, valueIn) {
  const size = Math.max(1, Math.floor(time * COST_A_CARD ** (12 - sum(view.hand_sizes))));
  const listed = listedWorlds(view, hand, unseen);
  const temperature = Math.hypot(TEMPERATURE, listed.length > size ? NOISE / Math.sqrt(size) : 0);
  const worlds = spreadOver(listed, size);
  return moves.map((move) => sum(worlds.map(({ hands, weight }) => weight * valueIn(view, hands, [move]))) / temperature);
}

function chanceOf(made, moves, logits) {
  const appeals = logits.map((logit) => Math.exp(logit - Math.max(...logits)));
  // A view may tell of a capture that was overlooked, which is none of the moves.
  const own = appeals[moves.findIndex(({ card, taken }) => card === made.card && taken === made.taken)] ?? 0;
  return ((1 - SLIP) * own) / sum(appeals) + SLIP / moves.length;
}
