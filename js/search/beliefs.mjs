// Beliefs: which hands a view allows the other seats, and how likely each is after the moves seen.

import { SURPRISE } from "python:shkobba_agents.search.beliefs";
import { cardsOf, sorted, unseenIn, without } from "../game/cards.mjs";
import { kindOf, pack, unitOf } from "../game/kinds.mjs";
import { heldCutIn } from "../features/turn.mjs";
import { opinionAt, pastOf } from "./tree.mjs";
import { dealerOf } from "./worlds.mjs";

/**
 * A function that draws a world uniformly. A world has the `hands` by seat, and the `likelihood`
 * that they would have been played as they were. Draws that differ only in plain suits give the
 * same object.
 */
export function worldsOf(root, view, judge, random) {
  const known = view.seat === view.starter ? null : heldCutIn(view);
  const unseen = without(unseenIn(view), [known]);
  const told = (seat) =>
    seat === view.seat ? view.hand : known && seat === view.starter ? [known] : [];
  const wanted = view.hand_sizes.map((size, seat) => size - told(seat).length);
  const past = pastOf(root);
  const deal = dealerOf(unseen, wanted, random);
  const worlds = new Map();

  return () => {
    const sets = deal();
    const key = sets.join();
    if (!worlds.has(key)) {
      const hands = exactHands(sets, unseen).map((hand, seat) => sorted([...told(seat), ...hand]));
      worlds.set(key, { hands, likelihood: likelihoodOf(hands, past, view.seat, judge) });
    }
    return worlds.get(key);
  };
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

function areAlike(move, other) {
  const [cards, others] = [cardsOf(move), cardsOf(other)];
  return unitOf(cards[0]) === unitOf(others[0]) && pack(cards) === pack(others);
}
