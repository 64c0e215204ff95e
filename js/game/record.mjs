// The keys and types of a game record, and the cards that it deals. Python's twin is eval/records/.

import { FIRST_TABLE, HAND_SIZE } from "python:shkobba_env.engine.records";
import { MAX_SCORE } from "python:shkobba_env.formats.positions";
import { cardsOf, CUT_MOVES, without } from "./cards.mjs";
import { field, list, located, object, refuse, shown, whole } from "./fields.mjs";
import { readCard, readMove } from "./notation.mjs";
import { ROUND_MOVES, winnerAt } from "./rules.mjs";
import { readCut, rulesOf } from "./view.mjs";

const VERSION = 1;

export function rulesOfRecord(data) {
  if (Array.isArray(data)) refuse("this is a list. Give each game as an object of its own.");
  if (object(data).version !== VERSION) {
    const found = data.version === undefined ? "is missing" : `is ${shown(data.version)}`;
    refuse(`"version" ${found}. Only version ${VERSION}, as a number, can be read.`);
  }
  return rulesOf(data);
}

/** A checked copy of the rest of a record, with its cards in their plain text form. */
export function readRecord(data, rules) {
  const anything = (value) => value;
  const players = field(data, "players", list(anything, 0, Infinity), []);
  const starter = field(data, "starter", count(Infinity), 0);
  const scores = field(data, "starting_scores", readPoints, [0, 0]);
  if (data.rounds == null) refuse('"rounds" is missing.');
  const rounds = field(data, "rounds", list(anything, 0, Infinity)).map((round, index) =>
    located(`round ${index + 1}`, () => readRound(object(round), rules)),
  );
  if (!rounds.length) refuse('"rounds": it should have at least 1 item, not 0.');
  const winner = field(data, "winner", whole(0, 1), null);

  if (players.length && players.length !== rules.players) {
    refuse(`"players" has ${players.length} names, but ${rules.players} play.`);
  }
  if (starter >= rules.players) refuse(`"starter" must be a seat from 0 to ${rules.players - 1}.`);
  const won = winnerAt(scores, rules.target, rules.win_by);
  if (won !== null) {
    refuse(
      `"starting_scores" is ${scores.join("–")}, so side ${won} has already won a match to ${rules.target}.`,
    );
  }
  return { starter, scores, rounds, winner };
}

/** Some logs have their numbers as text. */
const count = (most) => (value) =>
  whole(0, most)(typeof value === "string" && value.trim() ? Number(value) : value);
const readPoints = list(count(MAX_SCORE), 2);

function readRound(data, rules) {
  const cards = (most) => list((text) => readCard(text, rules), 0, most);
  const hand = (value) => (value == null ? null : cards(HAND_SIZE)(value));
  return {
    cut: field(data, "cut", (cut) => readCut(cut, rules), null),
    table: field(data, "table", cards(FIRST_TABLE), null),
    deals: field(data, "deals", list(list(hand, 0, Infinity), 0, Infinity), null),
    moves: field(
      data,
      "moves",
      list((text) => text, 0, ROUND_MOVES),
      null,
    ),
    points: field(data, "points", readPoints, null),
  };
}

/** A round's `moves`, and its `deck` in the order of dealing, with null for each unknown card. */
export function cardsDealt(round, rules, starter) {
  checkKeys(round, rules);
  const { cut } = round;
  if (cut && !cut.choice) return { moves: [], deck: [] };
  const moves = round.moves.map((text, index) =>
    located(`move ${index + 1}`, () => readMove(text, rules)),
  );
  const deck = asDealt(round, moves, rules, starter);
  if (cut?.card) placeCut(deck, cut, rules, starter);
  const twice = deck.find((card, place) => card && deck.includes(card, place + 1));
  if (twice) refuse(`${twice} is dealt twice.`);
  return { moves, deck: [...deck, ...unknown(40 - deck.length)] };
}

export const unknown = (cards) => new Array(cards).fill(null);

function checkKeys(round, rules) {
  const { cut } = round;
  if (rules.cut && !cut) refuse('"cut" is missing.');
  if (cut && !rules.cut) refuse('the rule "cut" is false, so "cut" must be null or left out.');
  if (cut && !cut.card && (rules.cut_shown || cut.choice !== "keep"))
    refuse('"cut": "card" is missing.');
  if (cut && !cut.choice) {
    if (round.moves?.length) refuse('"cut": "choice" is missing.');
    return;
  }
  const missing = ["table", "deals", "moves"].find((key) => !round[key]);
  if (missing) refuse(`"${missing}" is missing.`);
  if (round.table.length < FIRST_TABLE)
    refuse(`"table" has ${round.table.length} cards, not ${FIRST_TABLE}.`);
  if (!round.deals.length) refuse('"deals" is empty.');
}

/** A hand that is null has the cards that its seat has played. */
function asDealt({ table, deals }, moves, { players }, starter) {
  const dealSize = HAND_SIZE * players;
  if (deals.length * dealSize > ROUND_MOVES)
    refuse(`there are ${deals.length} deals, more than the deck holds.`);
  const placed = [...CUT_MOVES, ...table, ...deals.flat(2)];
  function playedBy(order, deal) {
    const own = moves
      .slice(deal * dealSize, (deal + 1) * dealSize)
      .filter((_, turn) => turn % players === order);
    const hand = without([...new Set(own.map((move) => cardsOf(move)[0]))], placed);
    placed.push(...hand);
    return hand;
  }
  return deals.flatMap((hands, deal) => {
    if (hands.length !== players)
      refuse(`deal ${deal + 1} has ${hands.length} hands, but ${players} play.`);
    const cards = [...hands.slice(starter), ...hands.slice(0, starter)].flatMap((given, order) => {
      if (given && given.length < HAND_SIZE && deal + 1 < deals.length) {
        refuse(
          `deal ${deal + 1} has a hand of ${given.length} cards, not ${HAND_SIZE}. ` +
            "Only the last deal may leave cards out, but any hand may be null.",
        );
      }
      const hand = given ?? playedBy(order, deal);
      return [...hand, ...unknown(HAND_SIZE - hand.length)];
    });
    return deal ? cards : [...cards, ...table];
  });
}

/** A hand that leaves cards out need not repeat the kept cut card. */
function placeCut(deck, { card, choice }, { players }, starter) {
  if (choice === "throw") {
    const table = deck.slice(HAND_SIZE * players).slice(0, FIRST_TABLE);
    if (!table.includes(card)) refuse(`${card} is thrown at the cut, but is not on the table.`);
    return;
  }
  const hand = deck.slice(0, HAND_SIZE);
  if (hand.includes(card)) return;
  if (!hand.includes(null) || deck.includes(card)) {
    refuse(`${card} is kept at the cut, but not dealt to seat ${starter}.`);
  }
  deck[hand.indexOf(null)] = card;
}
