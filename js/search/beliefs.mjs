// Beliefs: which hands a view allows the other seats, and how likely each is after the moves seen.

import { DRAWS_A_WORLD } from "python:shkobba_agents.search.beliefs";
import { SURPRISE } from "python:shkobba_agents.search.weighing";
import { cardsOf, sorted, unseenIn, without } from "../game/cards.mjs";
import { areAlike, kindOf, unitOf } from "../game/kinds.mjs";
import { heldCutIn } from "../features/turn.mjs";
import { opinionAt, pastOf } from "./tree.mjs";
import { dealerOf } from "./worlds.mjs";

/**
 * Up to `size` distinct worlds, drawn uniformly. Each has the `hands` by seat, and as its `weight`
 * the number of draws that gave those but for plain suits.
 */
export function drawnWorlds(view, size, random) {
  const known = view.seat === view.starter ? null : heldCutIn(view);
  const unseen = without(unseenIn(view), [known]);
  const told = (seat) =>
    seat === view.seat ? view.hand : known && seat === view.starter ? [known] : [];
  const wanted = view.hand_sizes.map((held, seat) => held - told(seat).length);
  const [deal, worlds] = [dealerOf(unseen, wanted, random), new Map()];
  for (let draws = 0; worlds.size < size && draws < DRAWS_A_WORLD * size; draws++) {
    const sets = deal();
    const key = sets.join();
    if (!worlds.has(key)) {
      const hands = exactHands(sets, unseen).map((hand, seat) => sorted([...told(seat), ...hand]));
      worlds.set(key, { hands, weight: 0 });
    }
    worlds.get(key).weight += 1;
  }
  return [...worlds.values()];
}

/** A function from the hands to the chance that the other seats would have played as they did. */
export function believerAt(root, judge) {
  const past = pastOf(root);
  return (hands) => likelihoodOf(hands, past, root.view.seat, judge);
}

/** Cards for some packed hands. Each takes the lowest that are left, so that worlds share moves. */
function exactHands(sets, unseen) {
  const left = [...unseen];
  return sets.map((set) => {
    const hand = [];
    for (let index = 0, rest = set; rest; index++) {
      const card = left[index];
      if (!card || !(rest & kindOf(card))) continue;
      hand.push(card);
      left[index] = null;
      rest -= unitOf(card);
    }
    return hand;
  });
}

function likelihoodOf(hands, past, ownSeat, judge) {
  const then = [...hands];
  let likelihood = 1;
  for (const { node, move } of past) {
    const { seat } = node.view;
    if (seat === ownSeat || !hands[seat].length) continue; // The same in every world.
    then[seat] = sorted([...then[seat], cardsOf(move)[0]]);
    const moves = opinionAt(node, then[seat], judge);
    const played = moves.find((each) => areAlike(each.move, move));
    // A view may tell of a capture that was overlooked. No policy makes such a move.
    likelihood *= (1 - SURPRISE) * (played?.probability ?? 0) + SURPRISE / moves.length;
  }
  return likelihood;
}
