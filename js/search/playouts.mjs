// Playing a world to the end of its deal, each seat making the network's move for what it knows.
//
// The critic values a deal's last move, after which all that is known is public. So the cards of
// the next deal add no luck to the result.

import { cardsOf, sum } from "../game/cards.mjs";
import { bestBy } from "../game/choosing.mjs";
import { candidatesOf } from "../features/turn.mjs";
import { childOf, finalValueAt, opinionAt } from "./tree.mjs";

/** After so many replies the tree is dropped, which holds it to about ten megabytes. */
const MOST_REPLIES = 8000;

const endsDeal = (view) => view.deck_size > 0 && sum(view.hand_sizes) === 1;

/**
 * A function from the hands, and a move with its critic's value, to the root side's payoff. A
 * `short` playout ends early, at the root seat's next turn, if that has a choice.
 */
export function playoutsFrom(root, judge, payoffs, short) {
  const us = root.view.seat % 2;
  const stop = short ? sum(root.view.hand_sizes) - root.view.rules.players : -1;
  let replies = 0;

  function reply(view) {
    if (++replies % MOST_REPLIES === 0) root.children.clear();
    const legal = endsDeal(view) ? [] : candidatesOf(view);
    if (legal.length === 1) return { move: legal[0].move, value: null };
    const { move, value } = bestBy("logit", judge(view));
    return { move, value };
  }

  return (dealt, first) => {
    const hands = [...dealt];
    let node = root;
    let { move, value } = first;
    while (!endsDeal(node.view)) {
      const card = cardsOf(move)[0];
      hands[node.view.seat] = hands[node.view.seat].filter((other) => other !== card);
      node = childOf(node, move);
      const final = finalValueAt(node, us, payoffs);
      if (final !== null) return final;
      ({ move, value } = opinionAt(node, hands[node.view.seat], reply));
      if (sum(node.view.hand_sizes) === stop && value !== null) return value;
    }
    return node.view.seat % 2 === us ? value : -value;
  };
}
