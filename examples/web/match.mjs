// A match as plain data: shuffling, the cut and dealing. The bot has the other rules.
//
// A match is its players and target, its round and the scores before it, that round's shuffled
// deck, and the moves made since. Its position is worked out from those, so a stored match cannot
// be at odds with itself.

import { CARDS, cardsOf, legalMoves, playCard, roundResult, winnerAt } from "./bot/index.mjs";

/** The player's seat and side. With four players, seat 2 is the partner. */
export const YOU = 0;

/** Every rule is named, since an export may have other defaults. */
const RULES = {
  last_card_shkobba: true,
  cut_shown: true,
  ten_diamonds_wins: true,
  win_by: 1,
  cut: true,
  queen_is_eight: false,
};

export function newMatch({ players, target }, round = 0, scores = [0, 0]) {
  const deck = [];
  for (const card of CARDS) deck.splice(Math.floor(Math.random() * (deck.length + 1)), 0, card);
  return { players, target, round, scores, deck, moves: [] };
}

/** Where a match stands. Throws if play could not have led there. */
export function positionOf({ players, target, round, scores, deck, moves }) {
  const within = (least, most, number) =>
    Number.isInteger(number) && least <= number && number <= most;
  const scored = scores.length === 2 && scores.every((score) => within(0, 999, score));
  const open = scored && within(1, 51, target) && winnerAt(scores, target) === null;
  const shuffled = deck.length === 40 && CARDS.every((card) => deck.includes(card));
  const seated = players === 2 || players === 4;
  if (!(open && shuffled && seated && within(0, 999, round)))
    throw new Error("This is not a match.");

  const opening = {
    rules: { ...RULES, players, target },
    round,
    scores,
    deck,
    starter: round % players,
    turn: round % players,
    cut: { card: deck[0], choice: null },
    hands: Array.from({ length: players }, () => []),
    table: [],
    piles: [[], []],
    shkobbas: [0, 0],
    last_capturer: null,
    moves: [],
    last: null,
  };
  return moves.reduce((position, move) => dealIfDue(play(position, move)), opening);
}

export const atCut = (position) => position.cut.choice === null;

export function movesIn(position) {
  if (atCut(position)) return ["keep", "throw"];
  return roundResult(position) ? [] : legalMoves(position.hands[position.turn], position.table);
}

/** The position after a move, before any deal. Its `last` tells what the move did. */
export function play(position, move) {
  if (!movesIn(position).includes(move)) throw new Error(`${move} is not a legal move.`);
  const seat = position.turn;
  if (atCut(position)) {
    const deck = [...position.deck];
    const dealt = 3 * position.rules.players; // The table's cards lie under the first hands.
    if (move === "throw") [deck[0], deck[dealt]] = [deck[dealt], deck[0]];
    const table = deck.splice(dealt, 4);
    const last = { seat, move, shkobba: false, leftovers: [] };
    return { ...position, deck, table, cut: { ...position.cut, choice: move }, last };
  }
  const after = playCard(position, move);
  const cards = cardsOf(move);
  const left = cards.length === 1 ? [...position.table, move] : without(position.table, cards);
  const shkobba = after.shkobbas[seat % 2] > position.shkobbas[seat % 2];
  const last = { seat, move, shkobba, leftovers: without(left, after.table) };
  return { ...after, moves: [...position.moves, move], last };
}

export const without = (cards, others) => cards.filter((card) => !others.includes(card));

/** Three cards each, beginning with the starter, if the hands are empty and the round goes on. */
function dealIfDue(position) {
  if (position.hands.flat().length || roundResult(position)) return position;
  const { starter, rules } = position;
  const [hands, deck] = [[], [...position.deck]];
  for (let place = 0; place < rules.players; place++)
    hands[(starter + place) % rules.players] = deck.splice(0, 3);
  return { ...position, hands, deck };
}

/** Who sits in a seat, as the words name them. Play goes round to the right. */
export const roleOf = (seat, { rules }) =>
  (rules.players === 2 ? ["you", "bot"] : ["you", "right", "partner", "left"])[seat];

/** Null until the round is over. Then its result, the new scores, and the winner or null. */
export function endingOf(position) {
  const result = roundResult(position);
  if (!result) return null;
  if (result.ten_diamonds !== null)
    return { result, scores: position.scores, winner: result.ten_diamonds };
  const scores = position.scores.map((score, side) => score + result.points[side]);
  return { result, scores, winner: winnerAt(scores, position.rules.target) };
}

/** What the seat to move may know. This is all that the bot gets. */
export function viewOf({ hands, deck, last, ...known }) {
  return {
    ...known,
    seat: known.turn,
    hand: hands[known.turn],
    hand_sizes: hands.map((hand) => hand.length),
    deck_size: deck.length,
  };
}
