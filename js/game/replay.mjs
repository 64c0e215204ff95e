// Playing a game record again by the rules, for its views. It gives the same views and errors as
// Python's eval/records/replay.py.
//
// A position here has null for each card that the record leaves out. It also has all that a view
// needs: `round`, `starter`, `cut`, the `scores` before the round, and the round's `moves`.

import { FIRST_TABLE, HAND_SIZE } from "python:shkobba_env.engine.records";
import { OPTIONS } from "export:settings";
import { cardsOf, CUT_MOVES, sorted } from "./cards.mjs";
import { howWon } from "./consistency.mjs";
import { located, refuse, ViewError } from "./fields.mjs";
import { legalIn, whyNot } from "./legality.mjs";
import { cardsDealt, readRecord, rulesOfRecord, unknown } from "./record.mjs";
import { playCard, ROUND_MOVES, roundResult, winnerAt } from "./rules.mjs";

const USUAL_TARGETS = [11, 21];

/** The view of the seat that moves next. */
export function viewOf(record) {
  const { rounds, scores, winner, position } = replay(record);
  const noMove = (reason) => refuse(`there is no move to choose: ${reason}.`, "not_to_move");
  if (winner !== null) noMove(howWon({ ...position, scores }));
  if (rounds[position.round].result)
    noMove(`round ${rounds.length} is over. Add the next one to "rounds"`);
  const deal = (ROUND_MOVES - position.deck.length) / (HAND_SIZE * position.rules.players);
  return (
    viewAt(position) ??
    refuse(
      `round ${rounds.length}: seat ${position.turn} is to move, ` +
        `but "deals" does not give its whole hand of deal ${deal}.`,
    )
  );
}

/** What the seat to move knows in a position, or null if the record does not give all of that. */
export function viewAt({ hands, deck, ...known }) {
  const { rules, turn, starter, cut } = known;
  if (hands[turn].includes(null) || (deck.length === 40 && !cut.card)) return null;
  const seesCut = rules.cut_shown || turn === starter || cut?.choice === "throw";
  const view = {
    ...known,
    winner: null,
    cut: cut && { ...cut, card: seesCut ? cut.card : null },
    table: sorted(known.table),
    piles: known.piles.map(sorted),
    seat: turn,
    hand: sorted(hands[turn]),
    hand_sizes: hands.map((hand) => hand.length),
    deck_size: deck.length,
  };
  return { ...view, legal: legalIn(view) };
}

/** A record, checked. An error names any other rules that the record would fit. */
export function replay(record) {
  const rules = rulesOfRecord(record);
  const game = attempt(record, rules);
  if (!(game instanceof ViewError)) return game;
  const fits = [...new Set(rulesThatFit(record, rules, game.message).map(written))].join(" or ");
  refuse(fits ? `${game.message} The record would fit with ${fits} in "rules".` : game.message);
}

/** As Python writes JSON with sorted keys. */
const written = (changes) =>
  JSON.stringify(changes, Object.keys(changes).sort()).replace(/[:,]/g, "$& ");

function attempt(record, rules) {
  try {
    return replayBy(readRecord(record, rules), rules);
  } catch (error) {
    if (error instanceof ViewError) return error;
    throw error;
  }
}

/** The smallest changes that leave no fault. One is added to only if it leads to a new fault. */
function rulesThatFit(record, rules, fault) {
  const names = Object.keys(OPTIONS);
  const valuesOf = (name) => (name === "target" ? USUAL_TARGETS : OPTIONS[name].values);
  const widened = (changes) =>
    names.flatMap((name) =>
      valuesOf(name)
        .filter((value) => !(name in changes) && value !== rules[name])
        .map((value) => ({ ...changes, [name]: value })),
    );

  const [faults, fits] = [new Set([fault]), []];
  for (let tried = [{}]; tried.length && !fits.length;) {
    tried = tried.flatMap(widened).filter((changes) => {
      const outcome = attempt(record, { ...rules, ...changes });
      const isFault = outcome instanceof ViewError;
      if (!isFault) fits.push(changes);
      return isFault && !faults.has(outcome.message) && faults.add(outcome.message);
    });
  }
  return fits;
}

function replayBy(record, rules) {
  const game = {
    rules,
    rounds: [],
    turns: [],
    scores: record.scores,
    winner: null,
    position: null,
  };
  const won = () => howWon({ ...game.position, scores: game.scores });
  record.rounds.forEach((round, number) =>
    located(`round ${number + 1}`, () => {
      if (game.winner !== null) refuse(`it is one too many: ${won()}.`);
      if (number && !game.rounds[number - 1].result) refuse("the round before it is not finished.");
      const starter = (record.starter + number) % rules.players;
      const opening = openingOf({ rules, round: number, scores: game.scores, starter }, round.cut);
      game.position = playRound(opening, round, game.turns);
      const result = roundResult(game.position);
      if (round.points) checkPoints(round.points, result);
      if (result?.ten_diamonds === null)
        game.scores = game.scores.map((score, side) => score + result.points[side]);
      game.winner = result?.ten_diamonds ?? winnerAt(game.scores, rules.target, rules.win_by);
      game.rounds.push({ result, scores: game.scores });
    }),
  );
  if (record.winner !== null && record.winner !== game.winner) {
    const ending = `"target" is ${rules.target} and "win_by" is ${rules.win_by}`;
    const truth = won() ?? `nobody has won yet at ${game.scores.join(" to ")}, since ${ending}`;
    refuse(`"winner" is ${record.winner}, but ${truth}.`);
  }
  return game;
}

function openingOf(stage, cut) {
  return {
    ...stage,
    turn: stage.starter,
    cut: cut && { card: cut.card, choice: null },
    hands: unknown(stage.rules.players).map(() => []),
    deck: [cut?.card ?? null, ...unknown(39)],
    table: [],
    piles: [[], []],
    shkobbas: [0, 0],
    last_capturer: null,
    moves: [],
  };
}

/** The position after a round's moves, each of which is added to `turns`. */
function playRound(opening, round, turns) {
  const { rules, starter } = opening;
  const { moves, deck } = cardsDealt(round, rules, starter);
  if (!deck.length) return opening;
  const dealSize = HAND_SIZE * rules.players;
  const known = deck.filter(Boolean);
  const table = deck.splice(dealSize, FIRST_TABLE);
  const note = (position, move) =>
    turns.push({ round: position.round, seat: position.turn, move, position });
  if (round.cut) note(opening, round.cut.choice);

  function play(position, move, number) {
    const hand = position.hands[position.turn];
    if (roundResult(position)) refuse("the round is already over.");
    if (number >= dealSize * round.deals.length) refuse('its deal is not among the "deals".');
    const [card] = cardsOf(move);
    if (hand.includes(null) && !known.includes(card) && !CUT_MOVES.includes(move)) {
      refuse(
        `${card} is not in the hand of seat ${position.turn}. ` +
          '"deals" may leave out only cards that were never played.',
      );
    }
    const fault = whyNot({ turn: position.turn, hand, table: position.table }, move);
    if (fault) refuse(fault);
    note(position, move);
    return dealtIfDue({ ...playCard(position, move), moves: moves.slice(0, number + 1) });
  }
  return moves.reduce(
    (position, move, number) => located(`move ${number + 1}`, () => play(position, move, number)),
    dealtIfDue({ ...opening, cut: round.cut, deck, table }),
  );
}

/** Three cards each, beginning with the starter, if the hands are empty and the round goes on. */
function dealtIfDue(position) {
  const { hands, deck, starter, rules } = position;
  if (hands.some((hand) => hand.length) || roundResult(position)) return position;
  const first = (seat) => HAND_SIZE * ((seat - starter + rules.players) % rules.players);
  const dealt = hands.map((_, seat) => deck.slice(first(seat), first(seat) + HAND_SIZE));
  return { ...position, hands: dealt, deck: deck.slice(HAND_SIZE * rules.players) };
}

function checkPoints(points, result) {
  if (!result) refuse('it has "points", but its moves stop before its end.');
  const [given, scored] = [points, result.points].map((pair) => `[${pair.join(", ")}]`);
  const isSwapped = points[0] === result.points[1] && points[1] === result.points[0];
  const order = isSwapped ? " Side 0, which has seat 0, comes first." : "";
  if (given !== scored) refuse(`"points" is ${given}, but the rules give ${scored}.${order}`);
}
