// The positions of a deal as every seat sees them, and what the network plays there with each hand.
//
// A seat cannot tell apart the worlds that differ only in cards hidden from it, so one opinion of
// the network serves them all.

import { TEN_DIAMONDS } from "python:shkobba_env.outcomes";
import { cardsOf, without } from "../game/cards.mjs";
import { movesOfDeal, playCard, roundResult } from "../game/rules.mjs";

/** A node has a `view` with no hand, and the `children` and `opinions` that have been asked for. */
const nodeOf = (view) => ({ view, children: new Map(), opinions: new Map() });

export const rootOf = (view) => nodeOf({ ...view, hand: null });

/** The node after a move. */
export function childOf(node, move) {
  if (!node.children.has(move)) {
    const { view } = node;
    const { table, piles, shkobbas, last_capturer, turn } = playCard(positionOf(view, move), move);
    const hand_sizes = view.hand_sizes.map((size, seat) => size - (seat === view.seat));
    const moves = [...view.moves, move];
    const after = { table, piles, shkobbas, last_capturer, turn, seat: turn, hand_sizes, moves };
    node.children.set(move, nodeOf({ ...view, ...after }));
  }
  return node.children.get(move);
}

/** A view as the rules take it. Hidden cards are null, but for the one that `move` plays. */
function positionOf(view, move) {
  const hidden = (size) => new Array(size).fill(null);
  const hands = view.hand_sizes.map(hidden);
  if (move) hands[view.seat][0] = cardsOf(move)[0];
  const { rules, turn, table, piles, shkobbas, last_capturer } = view;
  return {
    rules,
    turn,
    hands,
    deck: hidden(view.deck_size),
    table,
    piles,
    shkobbas,
    last_capturer,
  };
}

/** The payoff of side `us` if the round is over at a node, or else null. */
export function finalValueAt(node, us, payoffs) {
  if (node.result === undefined) node.result = roundResult(positionOf(node.view));
  if (!node.result) return null;
  const { points, ten_diamonds } = node.result;
  const scored = (side) => (side === ten_diamonds ? TEN_DIAMONDS : points[side]);
  return payoffs[scored(us) * (TEN_DIAMONDS + 1) + scored(1 - us)];
}

/** What `think(view)` says of a node when the seat to move holds this hand, which is sorted. */
export function opinionAt(node, hand, think) {
  const key = hand.join();
  if (!node.opinions.has(key)) node.opinions.set(key, think({ ...node.view, hand }));
  return node.opinions.get(key);
}

/** The known moves of this deal, the latest first, each with the node before it. */
export function pastOf(root) {
  let { view } = root;
  return movesOfDeal(view)
    .reverse()
    .map((move) => ({ move, node: nodeOf((view = takenBack(view, move))) }));
}

function takenBack(view, move) {
  const [card, ...taken] = cardsOf(move);
  const seat = (view.seat + view.rules.players - 1) % view.rules.players;
  const [piles, shkobbas, side] = [[...view.piles], [...view.shkobbas], seat % 2];
  if (taken.length) piles[side] = without(piles[side], [card, ...taken]);
  if (taken.length && !view.table.length && shkobbas[side] > 0) shkobbas[side] -= 1;
  const table = taken.length ? [...view.table, ...taken] : without(view.table, [card]);
  const hand_sizes = view.hand_sizes.map((size, holder) => size + (holder === seat));
  const moves = view.moves.slice(0, -1);
  const before = { ...view, seat, turn: seat, table, piles, shkobbas, hand_sizes, moves };
  return { ...before, last_capturer: lastCapturerIn(before) };
}

/** By the moves, or else any side with a pile. */
function lastCapturerIn({ moves, seat, piles }) {
  for (let back = 1; back <= moves.length; back++) {
    if (moves[moves.length - back].includes(":")) return (seat + back) % 2;
  }
  return piles[0].length ? 0 : piles[1].length ? 1 : null;
}
