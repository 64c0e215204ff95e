// A two-player match as plain data: shuffling, the cut and dealing. bot.mjs has the other rules.

import { CARDS, legalMoves, playCard, roundResult, winnerAt } from "./bot/bot.mjs";

export function newMatch(target) {
  const options = { last_card_shkobba: true, cut_shown: true, ten_diamonds_wins: true };
  return openRound({ players: 2, target, ...options }, 0, [0, 0]);
}

function openRound(rules, round, scores) {
  const deck = [];
  for (const card of CARDS) deck.splice(Math.floor(Math.random() * (deck.length + 1)), 0, card);
  return {
    rules,
    round,
    scores,
    deck,
    starter: round % 2,
    turn: round % 2,
    cut: { card: deck[0], choice: null },
    hands: [[], []],
    table: [],
    piles: [[], []],
    shkobbas: [0, 0],
    last_capturer: null,
    moves: [],
  };
}

export const atCut = (position) => position.cut.choice === null;

export function movesIn(position) {
  return atCut(position)
    ? ["keep", "throw"]
    : legalMoves(position.hands[position.turn], position.table);
}

export function play(position, move) {
  if (!atCut(position)) return { ...playCard(position, move), moves: [...position.moves, move] };
  const deck = [...position.deck];
  if (move === "throw") [deck[0], deck[6]] = [deck[6], deck[0]];
  const table = deck.splice(6, 4);
  return { ...position, deck, table, cut: { ...position.cut, choice: move } };
}

/** Three cards each, beginning with the starter, if the hands are empty and the round goes on. */
export function dealIfDue(position) {
  if (position.hands.flat().length || roundResult(position)) return position;
  const hands = [position.deck.slice(0, 3), position.deck.slice(3, 6)];
  return {
    ...position,
    hands: position.starter ? hands.reverse() : hands,
    deck: position.deck.slice(6),
  };
}

/** Null until the round is over. Then its result, the new scores, and a winner or the next round. */
export function finishRound(position) {
  const result = roundResult(position);
  if (!result) return null;
  if (result.ten_diamonds !== null)
    return { result, scores: position.scores, winner: result.ten_diamonds };
  const scores = position.scores.map((score, side) => score + result.points[side]);
  const winner = winnerAt(scores, position.rules.target, position.rules.win_by);
  const next = winner === null ? openRound(position.rules, position.round + 1, scores) : null;
  return { result, scores, winner, next };
}

/** What the seat to move may know. This is all that the bot gets. */
export function viewOf({ hands, deck, ...known }) {
  const hand_sizes = hands.map((hand) => hand.length);
  return {
    ...known,
    seat: known.turn,
    hand: hands[known.turn],
    hand_sizes,
    deck_size: deck.length,
  };
}
