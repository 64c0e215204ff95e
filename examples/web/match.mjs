// A match is a game record, which the bot's package checks and plays again. All that is left to
// the page is to shuffle, to deal, and to write each move down.

import { BOT, CARDS, cardsOf, replay } from "./bot/index.mjs";

/** The player's seat and side. With four players, seat 2 is the partner. */
export const YOU = 0;

/** A match keeps the rules that it began with: the export's, apart from those given. */
export const newMatch = (given) =>
  withRound({ version: 1, rules: { ...BOT.rules, ...given }, starter: 0, first_round: 0, rounds: [] });

function shuffled() {
  const deck = [];
  for (const card of CARDS) deck.splice(Math.floor(Math.random() * (deck.length + 1)), 0, card);
  return deck;
}

/** The match with one more round. All its deals are listed at once, as if the cut were kept. */
export function withRound(match, deck = shuffled()) {
  const { players, cut } = match.rules;
  const starter = match.starter + match.rounds.length;
  const cards = [...deck];
  const table = cards.splice(3 * players, 4);
  const deals = [];
  for (let place = 0; cards.length; place++)
    (deals[Math.floor(place / players)] ??= [])[(starter + place) % players] = cards.splice(0, 3);
  const round = { cut: cut ? { card: deck[0], choice: null } : null, table, deals, moves: [] };
  return { ...match, rounds: [...match.rounds, round] };
}

export function withMove(match, move) {
  const round = structuredClone(match.rounds.at(-1));
  const { cut, table, deals, moves } = round;
  if (atCut(round)) cut.choice = move;
  else moves.push(move);
  if (move === "throw") {
    const hand = deals[0].find(([card]) => card === cut.card);
    [hand[0], table[0]] = [table[0], hand[0]];
  }
  return { ...match, rounds: [...match.rounds.slice(0, -1), round] };
}

export const atCut = ({ cut }) => cut?.choice === null;

/**
 * Where a match stands, with what the `last` move did, and its `ending` once the round is over.
 * Throws if play could not have led there.
 */
export function positionOf(match) {
  const { position, turns, rounds, scores, winner } = replay(match);
  const { rules, cut, starter, round } = position;
  const { result } = rounds[round];
  const seesCut = rules.cut_shown || starter === YOU || cut?.choice === "throw";
  return {
    ...position,
    round: match.first_round + round,
    cut: cut && { ...cut, card: seesCut ? cut.card : null },
    last: turns.at(-1)?.round === round ? effectOf(turns.at(-1), position) : null,
    ending: result && { result, scores, winner },
  };
}

function effectOf({ seat, move, position: before }, after) {
  const cards = atCut(before) ? [] : cardsOf(move);
  const left = cards.length === 1 ? [...before.table, move] : without(before.table, cards);
  const shkobba = after.shkobbas[seat % 2] > before.shkobbas[seat % 2];
  return { seat, move, shkobba, leftovers: without(left, after.table) };
}

export const without = (cards, others) => cards.filter((card) => !others.includes(card));

/** Who sits in a seat, as the words name them. Play goes round to the right. */
export const roleOf = (seat, { rules }) =>
  (rules.players === 2 ? ["you", "bot"] : ["you", "right", "partner", "left"])[seat];
