// A Shkobba bot, written by `shkobba export`.

import weights from "./lib/weights.mjs";

export const { LEVELS, createBot, CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt, REASONS, STRENGTHS } = (() => {
"use strict";
const modules = {};

modules["export:settings"] = {"BOTS": {"easy": {"goal": null, "solver": true, "solver_worlds": 64, "guesses": true, "endgame": 5, "sensible": true, "search": "none", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.02, "within": 0.45, "sample": false, "temperature": null, "strength": 40, "history": true}, "medium": {"goal": null, "solver": true, "solver_worlds": 64, "guesses": true, "endgame": 5, "sensible": true, "search": "none", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.02, "within": 0.45, "sample": false, "temperature": null, "strength": 70, "history": true}, "hard": {"goal": null, "solver": true, "solver_worlds": 64, "guesses": true, "endgame": 5, "sensible": true, "search": "none", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.02, "within": 0.45, "sample": false, "temperature": null, "strength": 100, "history": true}, "expert": {"goal": null, "solver": true, "solver_worlds": 256, "guesses": true, "endgame": 6, "sensible": true, "search": "rollouts", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.005, "within": 0.6, "sample": false, "temperature": null, "strength": 100, "history": true}}, "GOALS": {"2": "match", "4": "round"}, "READS_HISTORY": false, "OPTIONS": {"players": {"default": 2, "values": [2, 4]}, "target": {"default": 21, "range": [1, 51]}, "last_card_shkobba": {"default": true, "values": [true, false]}, "cut_shown": {"default": true, "values": [true, false]}, "ten_diamonds_wins": {"default": true, "values": [true, false]}, "win_by": {"default": 2, "standard": 1, "values": [1, 2]}, "cut": {"default": false, "standard": true, "values": [true, false]}, "queen_is_eight": {"default": true, "standard": false, "values": [true, false]}}};

modules["export:weights"] = weights;

modules["game/cards.mjs"] = (() => {
// Cards and moves as text: "7d", "7d:3s+4h".

/** The 40 cards, in the order that gives them their numbers in policy.onnx. */
const CARDS = Object.freeze(
  Array.from({ length: 40 }, (_, number) => `${(number >> 2) + 1}${"dhsc"[number & 3]}`),
);

const NUMBERS = new Map(CARDS.map((card, number) => [card, number]));
const CUT_MOVES = ["keep", "throw"];

const valueOf = (card) => (NUMBERS.get(card) >> 2) + 1;
const isDiamond = (card) => card.endsWith("d");
const sorted = (cards) => [...cards].sort((a, b) => NUMBERS.get(a) - NUMBERS.get(b));
const without = (cards, others) => cards.filter((card) => !others.includes(card));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const unseenIn = (view) => without(CARDS, view.hand.concat(view.table, ...view.piles));
const moveOf = (card, taken) => (taken.length ? `${card}:${taken.join("+")}` : card);
const cardsOf = (move) => move.split(/[:+]/);

return { CARDS, NUMBERS, CUT_MOVES, valueOf, isDiamond, sorted, without, sum, unseenIn, moveOf, cardsOf };
})();

modules["game/fields.mjs"] = (() => {
// Readers of plain data. Each returns a checked value, or throws an error that names the cause.

/** It is written without `class`, which older versions of Hermes lack. */
function ViewError(message) {
  return Reflect.construct(Error, [message], new.target);
}
Object.setPrototypeOf(ViewError.prototype, Error.prototype);
ViewError.prototype.name = "ViewError";

/** The `code` is the one that `shkobba bot` would answer with. */
function refuse(reason, code = "bad_view") {
  throw Object.assign(new ViewError(reason), { code });
}

function shown(value) {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** With a `fallback`, the field may be missing or null. */
function field(data, key, read, fallback) {
  if (data[key] == null && fallback !== undefined) return fallback;
  try {
    return read(data[key]);
  } catch (error) {
    if (error instanceof ViewError) refuse(`"${key}": ${error.message}`);
    throw error;
  }
}

const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const whole = (least, most) => (value) => {
  if (Number.isInteger(value) && least <= value && value <= most) return value;
  refuse(`expected a whole number from ${least} to ${most}, not ${shown(value)}.`);
};

const oneOf = (choices) => (value) => {
  if (choices.includes(value)) return value;
  refuse(`expected ${choices.map(shown).join(" or ")}, not ${shown(value)}.`);
};

function list(read, least, most = least) {
  return (value) => {
    if (!Array.isArray(value)) refuse(`expected a list, not ${shown(value)}.`);
    if (value.length < least || value.length > most) {
      refuse(`expected ${least === most ? "" : "at most "}${most} entries, not ${value.length}.`);
    }
    return Array.from(value, (item) => read(item));
  };
}

return { ViewError, refuse, shown, field, isObject, whole, oneOf, list };
})();

modules["game/rules.mjs"] = (() => {
// The rules: legal moves, playing a card, and scoring. They trust their input.

const MAX_SHKOBBAS = 18;
const ROUND_MOVES = 36;
const { cardsOf, isDiamond, moveOf, sorted, sum, valueOf, without } = modules["game/cards.mjs"];


const SIDES = [0, 1];

const hasTenDiamonds = (pile) => pile.filter(isDiamond).length === 10;

function legalMoves(hand, table) {
  function sums(pool, missing) {
    if (missing === 0) return [[]];
    return pool.flatMap((card, index) => {
      if (valueOf(card) > missing) return [];
      return sums(pool.slice(index + 1), missing - valueOf(card)).map((rest) => [card, ...rest]);
    });
  }
  const inOrder = sorted(table);
  return sorted(hand).flatMap((card) => {
    const equal = inOrder.filter((other) => valueOf(other) === valueOf(card));
    const captures = sums(equal.length ? equal : inOrder, valueOf(card));
    return captures.length ? captures.map((taken) => moveOf(card, taken)) : [card];
  });
}

function playCard(position, move) {
  const [card, ...taken] = cardsOf(move);
  const { rules, turn } = position;
  const [hands, piles, shkobbas] = [
    [...position.hands],
    [...position.piles],
    [...position.shkobbas],
  ];
  let { table, last_capturer } = position;
  hands[turn] = without(hands[turn], [card]);
  const lastCard = isPlayedOut({ hands, deck: position.deck });
  if (taken.length) {
    const side = (last_capturer = turn % 2);
    table = without(table, taken);
    piles[side] = [...piles[side], ...taken, card];
    const shkobba = table.length === 0 && (rules.last_card_shkobba || !lastCard);
    if (shkobba) shkobbas[side] += 1;
  } else {
    table = [...table, card];
  }
  if (lastCard && last_capturer !== null) {
    piles[last_capturer] = [...piles[last_capturer], ...table];
    table = [];
  }
  const next = (turn + 1) % rules.players;
  return { ...position, hands, table, piles, shkobbas, last_capturer, turn: next };
}

const isPlayedOut = ({ hands, deck }) => !deck.length && hands.every((hand) => !hand.length);

/** Those of a view's moves that were made in this deal. */
function movesOfDeal({ rules, moves, hand_sizes }) {
  const made = 3 * rules.players - sum(hand_sizes);
  return moves.slice(Math.max(0, moves.length - made));
}

// A tally is five counts of some cards in one integer, six bits each. The first is of them all.
const [DIAMONDS, HAYYA, SEVENS, SIXES] = [6, 12, 18, 24];
const countIn = (counts, place) => (counts >> place) & 63;

function tally(cards) {
  const counts = (card) =>
    1 +
    (isDiamond(card) << DIAMONDS) +
    ((card === "7d") << HAYYA) +
    ((valueOf(card) === 7) << SEVENS) +
    ((valueOf(card) === 6) << SIXES);
  return sum(cards.map(counts));
}

/** How far one pile's tally leads another's for karta, dinari, hayya and barmila. */
function leadsOf(first, second) {
  const lead = (place) => countIn(first, place) - countIn(second, place);
  return [lead(0), lead(DIAMONDS), lead(HAYYA), lead(SEVENS) || lead(SIXES)];
}

function roundResult(position) {
  const { rules, piles, shkobbas } = position;
  const outright = rules.ten_diamonds_wins ? piles.findIndex(hasTenDiamonds) : -1;
  if (outright >= 0) {
    const points = SIDES.map((side) => (side === outright ? 10 : 0));
    const nobody = { karta: null, dinari: null, hayya: null, barmila: null };
    return { points, shkobbas, ...nobody, ten_diamonds: outright };
  }
  if (!isPlayedOut(position)) return null;

  const leader = (lead) => (lead === 0 ? null : Number(lead < 0));
  const [karta, dinari, hayya, barmila] = leadsOf(...piles.map(tally)).map(leader);
  const winners = { karta, dinari, hayya, barmila };
  const won = (side) => Object.values(winners).filter((winner) => winner === side).length;
  const points = SIDES.map((side) => shkobbas[side] + won(side));
  return { points, shkobbas, ...winners, ten_diamonds: null };
}

function winnerAt([first, second], target, winBy = 1) {
  const decided = Math.max(first, second) >= target && Math.abs(first - second) >= winBy;
  return decided ? Number(second > first) : null;
}

return { hasTenDiamonds, legalMoves, playCard, movesOfDeal, DIAMONDS, HAYYA, SEVENS, SIXES, countIn, tally, leadsOf, roundResult, winnerAt, MAX_SHKOBBAS, ROUND_MOVES };
})();

modules["game/consistency.mjs"] = (() => {
// Whether the fields of a view fit together, as those of a real game do.

const { cardsOf, sum, valueOf, without } = modules["game/cards.mjs"];
const { refuse } = modules["game/fields.mjs"];
const { hasTenDiamonds, ROUND_MOVES, winnerAt } = modules["game/rules.mjs"];

function checkView(view) {
  for (const check of [checkCards, checkNotOver, checkTurn, checkMoves, checkCut]) check(view);
  if (view.seat !== view.turn) {
    refuse(`this is the view of seat ${view.seat}, but it is seat ${view.turn}'s turn.`, "not_to_move");
  }
}

const movesMade = (view) =>
  view.deck_size === 40 ? 0 : ROUND_MOVES - view.deck_size - sum(view.hand_sizes);

/** The seat that makes this card move of the round, counting from 0. */
const mover = (view, number) => (view.starter + number) % view.rules.players;

function checkCards({ hand, table, piles, seat, hand_sizes, deck_size, last_capturer }) {
  const places = new Map();
  const names = ["in the hand", "on the table", "in side 0's pile", "in side 1's pile"];
  for (const [index, cards] of [hand, table, ...piles].entries()) {
    for (const card of cards) {
      if (places.has(card))
        refuse(`${card} is there twice: ${places.get(card)} and ${names[index]}.`);
      places.set(card, names[index]);
    }
  }
  if (hand.length !== hand_sizes[seat]) {
    refuse(
      `"hand" has ${hand.length} cards, but "hand_sizes" gives seat ${seat} ${hand_sizes[seat]}.`,
    );
  }
  const [faceUp, inHands] = [places.size - hand.length, sum(hand_sizes)];
  if (faceUp + inHands + deck_size !== 40) {
    refuse(
      `there are ${faceUp + inHands + deck_size} cards, not 40: ${faceUp} on the table and in ` +
        `the piles, ${inHands} in the hands and ${deck_size} in the deck.`,
    );
  }
  if (last_capturer === null ? piles.flat().length : !piles[last_capturer].length) {
    refuse(`"last_capturer" is ${last_capturer}, which does not fit the piles.`);
  }
}

function checkNotOver({ rules, scores, piles, winner }) {
  const over = (side, how) =>
    refuse(`there is no move to choose: side ${side} has won the match${how}.`, "not_to_move");
  const outright = rules.ten_diamonds_wins ? piles.findIndex(hasTenDiamonds) : -1;
  if (outright >= 0) {
    const advice = 'If your game has no such rule, set "ten_diamonds_wins" to false';
    over(outright, ` by taking all ten diamonds. ${advice}`);
  }
  const onPoints = winnerAt(scores, rules.target, rules.win_by);
  if (onPoints !== null) {
    const ending = `"target" is ${rules.target} and "win_by" is ${rules.win_by}`;
    over(onPoints, ` by ${scores[onPoints]} to ${scores[1 - onPoints]}, since ${ending}`);
  }
  if (winner !== null) over(winner, ', as "winner" says');
}

function checkTurn(view) {
  const { rules, turn, hand_sizes, deck_size } = view;
  const [dealSize, inHands] = [3 * rules.players, sum(hand_sizes)];
  if (deck_size < 40 && (deck_size % dealSize || deck_size >= ROUND_MOVES)) {
    refuse(`with ${rules.players} players, the deck never has ${deck_size} cards.`);
  }
  if (deck_size < 40 && inHands === 0) refuse("all the hands are empty: deal first.");
  const made = movesMade(view);
  const toMove = Array.from({ length: inHands }, (_, ahead) => mover(view, made + ahead));
  const fits = (size, holder) => size === toMove.filter((other) => other === holder).length;
  if (turn !== mover(view, made) || !hand_sizes.every(fits)) {
    refuse(
      `hands of ${hand_sizes.join(", ")} cards don't fit seat ${turn}'s turn ` +
        `in a round that seat ${view.starter} started.`,
    );
  }
}

/** Follow the moves' cards to where they must be now. An overlooked capture is let through. */
function checkMoves(view) {
  const { moves, piles, table, last_capturer } = view;
  const first = movesMade(view) - moves.length;
  if (first < 0) {
    refuse(`"moves" has ${moves.length} moves, but only ${movesMade(view)} cards were played.`);
  }
  const [laid, captured] = [[], []];
  let capturer = last_capturer;
  for (const [index, move] of moves.entries()) {
    const atOdds = (reason) => refuse(`"moves" has ${move}, but ${reason}.`);
    const cards = cardsOf(move);
    const [card, ...taken] = cards;
    const again = laid.includes(card) ? card : cards.find((each) => captured.includes(each));
    if (again) atOdds(`an earlier move has already used ${again}`);
    if (!taken.length) {
      laid.push(card);
      continue;
    }
    capturer = mover(view, first + index) % 2;
    if (sum(taken.map(valueOf)) !== valueOf(card)) atOdds("its values don't add up");
    const [astray] = without(cards, piles[capturer]);
    if (astray) atOdds(`side ${capturer} made it, and its pile lacks ${astray}`);
    captured.push(...cards);
  }
  const [gone] = without(laid, [...captured, ...table]);
  if (gone) refuse(`"moves" leaves ${gone} on the table, but "table" does not.`);
  if (capturer !== last_capturer) {
    refuse(`"last_capturer" is ${last_capturer}, but side ${capturer} captured last in "moves".`);
  }
  const [unexplained] = moves.length && first === 0 ? without(piles.flat(), captured) : [];
  if (unexplained) refuse(`"moves" has the whole round, but none takes ${unexplained}.`);
}

function checkCut(view) {
  const { card, choice } = view.cut ?? {};
  if (!view.rules.cut) {
    if (view.deck_size === 40) refuse('the rule "cut" is false, so a round opens already dealt.');
    if (card || choice) refuse('the rule "cut" is false, so "cut" must be null or left out.');
  }
  if (view.deck_size === 40) {
    if (card && !choice) return;
    refuse('no card has been dealt, so "cut" must be like {"card": "7d", "choice": null}.');
  }
  if (!card) return;
  if (!choice) refuse(`cards have been dealt, so the cut's "choice" is "keep" or "throw".`);
  if (!couldBeCut(view, card, choice === "keep")) {
    const fate = choice === "keep" ? "kept" : "thrown";
    refuse(`"cut" says that ${card} was ${fate}, which does not fit where it is now.`);
  }
}

function couldBeCut(view, card, kept) {
  const { seat, starter, moves } = view;
  const dealSize = 3 * view.rules.players;
  if (view.table.concat(...view.piles).includes(card)) {
    const first = movesMade(view) - moves.length;
    const index = moves.findIndex((move) => cardsOf(move)[0] === card);
    if (index < 0) return !kept || first > 0;
    return kept && first + index < dealSize && mover(view, first + index) === starter;
  }
  const held = view.hand.includes(card) === (seat === starter) && view.hand_sizes[starter] > 0;
  return kept && held && view.deck_size === ROUND_MOVES - dealSize;
}

return { checkView, movesMade, mover };
})();

modules["game/view.mjs"] = (() => {
// Reading a view, as an app sends it or a person types it.

const MISTAKEN_KEYS = {"moves": ["moves", "move", "history", "movehistory", "movelist", "movesplayed", "lastmoves"], "cut": ["cut", "cutcard"], "rules": ["rules", "rule", "target", "winby", "lastcardshkobba", "cutshown", "tendiamondswins", "queeniseight"]};
const { OPTIONS } = modules["export:settings"];
const { cardsOf, CUT_MOVES, moveOf, NUMBERS, without } = modules["game/cards.mjs"];
const { checkView } = modules["game/consistency.mjs"];
const { field, isObject, list, oneOf, refuse, shown, whole } = modules["game/fields.mjs"];
const { MAX_SHKOBBAS, ROUND_MOVES } = modules["game/rules.mjs"];

const NEEDED_KEYS = [
  "seat", "hand", "hand_sizes", "deck_size", "scores", "shkobbas", "starter", "turn", "table", "piles",
  "last_capturer",
];

/** A checked copy of a view, with its cards and moves in their plain text form. */
function readView(data) {
  if (!isObject(data)) refuse(`a view must be an object, not ${shown(data)}.`);
  checkKeys(data);
  const rules = field(data, "rules", readRules, readRules({}));
  const seat = whole(0, rules.players - 1);
  const side = (value) => (value === null ? null : whole(0, 1)(value));
  const cards = list((text) => readCard(text, rules), 0, 41);
  const moves = list((text) => readMove(text, rules), 0, ROUND_MOVES);
  const view = {
    rules,
    round: field(data, "round", whole(0, 1_000_000), 0),
    winner: field(data, "winner", side, null),
    scores: field(data, "scores", list(whole(0, 10_000), 2)),
    shkobbas: field(data, "shkobbas", list(whole(0, MAX_SHKOBBAS), 2)),
    starter: field(data, "starter", seat),
    turn: field(data, "turn", seat),
    seat: field(data, "seat", seat),
    cut: field(data, "cut", (cut) => readCut(cut, rules), null),
    hand: field(data, "hand", cards),
    table: field(data, "table", cards),
    piles: field(data, "piles", list(cards, 2)),
    last_capturer: field(data, "last_capturer", side),
    moves: field(data, "moves", moves, []),
    hand_sizes: field(data, "hand_sizes", list(whole(0, 3), rules.players)),
    deck_size: field(data, "deck_size", whole(0, 40)),
  };
  checkView(view);
  return view;
}

/** An app's own keys are allowed, but not one that is likely meant as an optional key of ours. */
function checkKeys(data) {
  const missing = NEEDED_KEYS.filter((key) => data[key] === undefined).map(shown);
  const last = missing.pop();
  if (last) refuse(`${missing.length ? `${missing.join(", ")} and ${last} are` : `${last} is`} missing.`);
  for (const key of Object.keys(data)) {
    const spelling = key.toLowerCase().replace(/[_-]/g, "");
    for (const meant in MISTAKEN_KEYS) {
      if (data[meant] !== undefined || data[key] == null) continue;
      if (!MISTAKEN_KEYS[meant].includes(spelling)) continue;
      refuse(
        `${shown(key)} would be ignored. Did you mean "${meant}"? ` +
          `If ${shown(key)} is your own key, give "${meant}" too, even as null.`,
      );
    }
  }
}

function readRules(data) {
  if (!isObject(data)) refuse(`expected an object, not ${shown(data)}.`);
  const names = Object.keys(OPTIONS);
  const [unknown] = without(Object.keys(data), names);
  if (unknown !== undefined)
    refuse(`unknown rule ${shown(unknown)}. There are: ${names.join(", ")}.`);
  // Python writes every rule but those with a `standard` value, which it leaves out at that value.
  const isWhole = names.every((name) => data[name] !== undefined || "standard" in OPTIONS[name]);
  function read(name) {
    const { default: exported, standard, values, range } = OPTIONS[name];
    if (data[name] === undefined) return isWhole ? standard : exported;
    return field(data, name, range ? whole(...range) : oneOf(values));
  }
  return Object.fromEntries(names.map((name) => [name, read(name)]));
}

function readCut(data, rules) {
  if (!isObject(data)) refuse(`expected an object, not ${shown(data)}.`);
  const choice = (text) => oneOf(CUT_MOVES)(typeof text === "string" ? tidy(text) : text);
  const card = (text) => readCard(text, rules);
  return { card: field(data, "card", card, null), choice: field(data, "choice", choice, null) };
}

/** Spaces, variation selectors and Unicode's format characters. Hermes has no \p{Cf}. */
const INVISIBLE = new RegExp(
  "[\\s\ufe0e\ufe0f\u00ad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u180e\u200b-\u200f" +
    "\u202a-\u202e\u2060-\u206f\ufff9-\ufffb\u{e0001}-\u{e007f}]",
  "gu",
);

/** Text without case, spaces, invisible marks, suit symbols or Arabic-Indic digits. */
function tidy(text) {
  if (typeof text !== "string" || text.length > 400) return "";
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(INVISIBLE, "")
    .replace(/[♦♢♥♡❤♠♤♣♧]/g, (suit) => "ddhhhsscc"["♦♢♥♡❤♠♤♣♧".indexOf(suit)])
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => digit.charCodeAt(0) % 16);
}

function readCard(text, { queen_is_eight }) {
  if (NUMBERS.has(text)) return text;
  const faces = { a: 1, k: 10, ...(queen_is_eight ? { q: 8, j: 9 } : { j: 8, q: 9 }) };
  const card = tidy(text).replace(/^[ajqk](?=.$)/, (face) => faces[face]);
  if (NUMBERS.has(card)) return card;
  refuse(`${shown(text)} is not a card. Write a value from 1 to 10 and a suit (d, h, s, c): 7d.`);
}

function readMove(text, rules) {
  const move = tidy(text);
  if (CUT_MOVES.includes(move)) refuse(`${move} belongs in "cut".`);
  if (!/^[^:+]+(:[^:]+)?$/.test(move)) refuse(`${shown(text)} is not a move like 4h or 7d:3s+4h.`);
  const [card, ...taken] = cardsOf(move).map((each) => readCard(each, rules));
  if (new Set([card, ...taken]).size <= taken.length) refuse(`${shown(text)} has a card twice.`);
  return moveOf(card, taken);
}

return { readView };
})();

modules["game/choosing.mjs"] = (() => {
// Choosing among moves.

/** The first of the best, so ties go to the lowest card. */
const bestBy = (key, moves) => moves.reduce((best, move) => (move[key] > best[key] ? move : best));
const pick = (items, random) => items[Math.floor(random() * items.length)];

return { bestBy, pick };
})();

modules["play/prizes.mjs"] = (() => {
// What every player sees at once: a shkobba, the seven of diamonds, a diamond, a winning point.

const { cardsOf, isDiamond, sorted, sum, valueOf, without } = modules["game/cards.mjs"];
const { countIn, DIAMONDS, HAYYA, SEVENS, SIXES, tally } = modules["game/rules.mjs"];

/** What a move wins: the cards for the pile, and its points for a shkobba and for the 7d. */
function haulOf({ rules, table, hand_sizes, deck_size }, move) {
  const cards = cardsOf(move);
  if (cards.length === 1) return { cards: [], shkobba: 0, points: 0 };
  const counts = rules.last_card_shkobba || deck_size + sum(hand_sizes) > 1;
  const shkobba = Number(counts && cards.length > table.length);
  return { cards, shkobba, points: shkobba + cards.includes("7d") };
}

/** Whether a haul has a prize that another lacks: a point, or a diamond in place of its twin. */
function outshines(haul, other) {
  if (haul.points > other.points) return true;
  if (!haul.cards.length || haul.cards.length !== other.cards.length) return false;
  const [diamonds, fewer] = [haul, other].map(({ cards }) => cards.filter(isDiamond));
  if (diamonds.length !== fewer.length + 1 || without(fewer, diamonds).length) return false;
  const [values, others] = [haul, other].map(({ cards }) => sorted(cards).map(valueOf).join());
  return values === others;
}

/** The points that a pile's tally has made certain: of karta, dinari, hayya and barmila. */
function certainPoints(pile) {
  const [sevens, sixes] = [countIn(pile, SEVENS), countIn(pile, SIXES)];
  const barmila = sevens > 2 || (sevens === 2 && sixes > 2);
  return (countIn(pile, 0) > 20) + (countIn(pile, DIAMONDS) > 5) + countIn(pile, HAYYA) + barmila;
}

/** For each haul, whether it brings the side's sure score to the target, with the lead that wins. */
function matchPoints({ rules, seat, scores, shkobbas, piles }, hauls) {
  const [us, them] = [seat % 2, 1 - (seat % 2)];
  const other = scores[them] + shkobbas[them] + certainPoints(tally(piles[them]));
  const needed = Math.max(rules.target, other + rules.win_by) - scores[us] - shkobbas[us];
  const pile = tally(piles[us]);
  return hauls.map(
    ({ cards, shkobba }) =>
      certainPoints(pile) < needed && needed <= certainPoints(pile + tally(cards)) + shkobba,
  );
}

/** For each haul, whether it wins the match at once, with the tenth diamond. */
function outrightWins({ rules, seat, piles }, hauls) {
  const missing = 10 - piles[seat % 2].filter(isDiamond).length;
  return hauls.map(
    ({ cards }) => rules.ten_diamonds_wins && cards.filter(isDiamond).length === missing,
  );
}

return { haulOf, outshines, matchPoints, outrightWins };
})();

modules["play/dial.mjs"] = (() => {
// The difficulty dial: a player whose attention lapses, the more often the lower its strength.
// In a lapse it plays at a glance, or thinks as well as ever about cards that it misremembers.

const EASING = 0.4;
const FULL_STRENGTH = 100;
const { cardsOf, CUT_MOVES, isDiamond, unseenIn, valueOf } = modules["game/cards.mjs"];
const { pick } = modules["game/choosing.mjs"];
const { shown } = modules["game/fields.mjs"];
const { legalMoves } = modules["game/rules.mjs"];
const { BOTS } = modules["export:settings"];
const { haulOf, outrightWins, outshines } = modules["play/prizes.mjs"];

/** The levels that are points on the dial. */
const STRENGTHS = Object.freeze(
  Object.fromEntries(
    Object.entries(BOTS).flatMap(([name, bot]) => (name === "expert" ? [] : [[name, bot.strength]])),
  ),
);

/** The settings for a caller's level or strength. Options that give neither get `usual`. */
function botOf({ level, strength }, usual = BOTS.hard) {
  const levels = Object.keys(BOTS);
  if (level !== undefined && !levels.includes(level)) {
    throw new RangeError(`The level must be one of ${levels.join(", ")}, not ${shown(level)}.`);
  }
  if (strength === undefined) return level === undefined ? usual : BOTS[level];
  if (level !== undefined) throw new RangeError("Give a level or a strength, not both.");
  if (typeof strength === "number" && strength >= 0 && strength <= FULL_STRENGTH) {
    return { ...BOTS.hard, strength };
  }
  throw new RangeError(`The strength must be a number from 0 to 100, not ${shown(strength)}.`);
}

/** The move at a strength. `think(view)` is a generator of the move at full strength. */
function* moveAt(strength, view, think, random) {
  if (strength === FULL_STRENGTH) return yield* think(view);
  const weakness = 1 - strength / FULL_STRENGTH;
  if (random() < weakness * (1 - EASING * (1 - weakness))) return glance(view, random);
  if (random() >= weakness) return yield* think(view);
  // Whoever is unsure of the cards does not keep a point waiting.
  const seesPoint = unlikeMoves(view).some((move) => haulOf(view, move).points > 0);
  return seesPoint ? glance(view, random) : yield* think(misremember(view, weakness, random));
}

/**
 * A beginner's move. It passes up no prize, keeps a diamond at the cut, holds on to the seven of
 * diamonds, and looks for a pair. A sum is found only by playing its card.
 */
function glance(view, random) {
  if (view.deck_size === 40) return isDiamond(view.cut.card) ? "keep" : pick(CUT_MOVES, random);
  const moves = unlikeMoves(view);
  const hauls = moves.map((move) => haulOf(view, move));
  const won = outrightWins(view, hauls).indexOf(true);
  if (won >= 0) return moves[won];
  const appeals = hauls.map((haul, row) => {
    if (hauls.some((other) => outshines(other, haul))) return -Infinity;
    return moves[row] === "7d" ? -1 : Number(haul.cards.length === 2);
  });
  const most = Math.max(...appeals);
  const best = moves.filter((_, row) => appeals[row] === most);
  return pick(best, random);
}

/** The first of each set of legal moves that differ only in hearts, spades and clubs. */
function unlikeMoves({ hand, table }) {
  const kindOf = (card) => `${valueOf(card)}${isDiamond(card)}`;
  const moves = legalMoves(hand, table).reverse();
  return [...new Map(moves.map((move) => [cardsOf(move).map(kindOf).join(), move])).values()];
}

/** The view of someone who keeps no history, and keeps count only of diamonds and sevens. */
function misremember(view, forgets, random) {
  const forgettable = (card) => !isDiamond(card) && valueOf(card) !== 7;
  const unseen = unseenIn(view).filter(forgettable);
  function recall(card) {
    if (!forgettable(card) || unseen.length === 0 || random() >= forgets) return card;
    return unseen.splice(Math.floor(random() * unseen.length), 1, card)[0];
  }
  const piles = view.piles.map((pile) => pile.map(recall));
  return { ...view, piles, moves: [], cut: view.deck_size === 40 ? view.cut : null };
}

return { STRENGTHS, botOf, moveAt };
})();

modules["play/reasons.mjs"] = (() => {
// Reasons: what is true of each move, as far as the view shows it. index.d.mts defines each code.

const ENDGAME_CARDS = 6;
const ENDGAME_TABLE = 8;
const MOST_ESTIMATED_CHANCE = 0.999;
const CODES = ["ten_diamonds", "wins_match", "shkobba", "takes_hayya", "wins_barmila", "wins_dinari", "wins_karta", "takes_seven", "takes_diamond", "keeps_last_capture", "leaves_no_capture", "avoids_sweep", "only_move", "takes_most", "takes_cards", "nothing_to_take", "least_sweep_risk", "least_capture_risk", "keeps_capture", "keeps_scoring_card", "keeps_high_card", "draws_another", "rated_best", "leaves_hayya", "leaves_sweep"];
const HIGH_VALUE = 6;
const MERITS = {"ten_diamonds": "wins the match with ten diamonds", "wins_match": "wins the match", "shkobba": "makes a shkobba", "takes_hayya": "takes the seven of diamonds", "wins_barmila": "wins barmila", "wins_dinari": "wins dinari", "wins_karta": "wins karta", "takes_seven": "takes a seven", "takes_diamond": "takes a diamond", "keeps_last_capture": "keeps the last capture", "leaves_no_capture": "leaves nothing to take", "avoids_sweep": "leaves no shkobba"};
const SURE_WINS = ["ten_diamonds", "wins_match"];
const { CARDS, cardsOf, isDiamond, sum, valueOf, without } = modules["game/cards.mjs"];
const { MAX_SHKOBBAS, hasTenDiamonds, legalMoves, playCard, roundResult, winnerAt } = modules["game/rules.mjs"];

/** Every code, in the order in which a move lists them. */
const REASONS = Object.freeze(CODES);

const holding = (facts) => REASONS.filter((code) => facts[code]);
const orRatedBest = (reasons) => (reasons.length ? reasons : ["rated_best"]);
const isScoringCard = (card) => isDiamond(card) || valueOf(card) === 7;

/** An assessment with each move's `reasons` and `sweep_chance`. Only a sure win has the chance 1. */
function explained(view, assessed) {
  const texts = assessed.moves.map(({ move }) => move);
  const advised = texts.indexOf(assessed.move);
  const told = (view.deck_size === 40 ? explainCut : explainCards)(view, texts, advised);
  const isSure = told[advised].reasons.some((code) => SURE_WINS.includes(code));
  return {
    ...assessed,
    chance: isSure ? 1 : Math.min(MOST_ESTIMATED_CHANCE, assessed.chance),
    moves: assessed.moves.map((each, index) => ({ ...each, ...told[index] })),
  };
}

function explainCut({ cut }, moves, advised) {
  const keeps = moves[advised] === "keep";
  const reasons = holding({
    keeps_scoring_card: keeps && isScoringCard(cut.card),
    keeps_high_card: keeps && valueOf(cut.card) >= HIGH_VALUE,
    draws_another: !keeps,
  });
  return moves.map((_, index) => ({
    reasons: index === advised ? orRatedBest(reasons) : [],
    sweep_chance: 0,
  }));
}

function explainCards(view, moves, advised) {
  const before = positionSeenIn(view);
  const afters = moves.map((move) => playCard(before, move));
  const risks = afters.map((after) => threats(view, after));
  const isSearched =
    view.deck_size === 0 &&
    sum(view.hand_sizes) <= ENDGAME_CARDS &&
    view.table.length <= ENDGAME_TABLE;

  return afters.map((after, index) => {
    const { sweep, capture } = risks[index];
    const facts = {
      ...gains(before, after, view.seat % 2),
      wins_match: isSearched && forces(after, view.seat, matchWinner),
      keeps_last_capture: isSearched && forces(after, view.seat, (end) => end.last_capturer),
      leaves_no_capture: after.table.length && !capture,
      avoids_sweep: capture && !sweep && risks.some((risk) => risk.sweep > 0),
      leaves_hayya: after.table.includes("7d"),
      leaves_sweep: sweep,
    };
    // After ten diamonds the round is not scored, so nothing else counts.
    const reasons = facts.ten_diamonds ? ["ten_diamonds"] : holding(facts);
    if (index === advised && !reasons.some((code) => code in MERITS)) {
      reasons.unshift(...orRatedBest(holding(lesserMerits(view, after, moves, risks, index))));
    }
    return { reasons, sweep_chance: sweep };
  });
}

function lesserMerits({ seat }, { hands, table }, moves, risks, advised) {
  if (moves.length === 1) return { only_move: true };
  const [card, ...taken] = cardsOf(moves[advised]);
  const most = Math.max(...moves.map((move) => cardsOf(move).length - 1));
  const isLeast = (kind) =>
    risks.every((risk) => risk[kind] >= risks[advised][kind]) &&
    risks.some((risk) => risk[kind] > risks[advised][kind]);
  return {
    takes_most: taken.length && taken.length === most,
    takes_cards: taken.length && taken.length < most,
    nothing_to_take: !most,
    least_sweep_risk: isLeast("sweep"),
    least_capture_risk: isLeast("capture"),
    keeps_capture: hands[seat].some(capturesOn(table)),
    keeps_scoring_card: !taken.length && !isScoringCard(card) && hands[seat].some(isScoringCard),
  };
}

/** A test of whether a card would capture on this table. */
function capturesOn(table) {
  const sums = table.reduce((bits, card) => bits | (bits << valueOf(card)), 1); // bit v: v captures
  return (card) => (sums >> valueOf(card)) & 1;
}

/** The view as a position that the rules can play on, with null for each card that is face down. */
function positionSeenIn(view) {
  const faceDown = (size) => new Array(size).fill(null);
  const hands = view.hand_sizes.map((size, seat) =>
    seat === view.seat ? view.hand : faceDown(size),
  );
  return { ...view, hands, deck: faceDown(view.deck_size) };
}

const hiddenFrom = (seat, { hands, table, piles }) =>
  without(CARDS, hands[seat].concat(table, ...piles));

/** What a move has brought its side, with the leftovers if it was the round's last. */
function gains(before, after, side) {
  const [had, has] = [before.piles[side], after.piles[side]];
  const taken = without(has, had);
  const others = without(taken, ["7d"]);
  const settles = (isSure) => isSure(has) && !isSure(had);
  const ofValue = (cards, value) => cards.filter((card) => valueOf(card) === value).length;
  return {
    ten_diamonds: after.rules.ten_diamonds_wins && hasTenDiamonds(has),
    shkobba: Math.min(after.shkobbas[side], MAX_SHKOBBAS) > before.shkobbas[side],
    takes_hayya: taken.includes("7d"),
    wins_barmila: settles(
      (pile) => ofValue(pile, 7) > 2 || (ofValue(pile, 7) === 2 && ofValue(pile, 6) > 2),
    ),
    wins_dinari: settles((pile) => pile.filter(isDiamond).length > 5),
    wins_karta: settles((pile) => pile.length > 20),
    takes_seven: ofValue(others, 7) > 0,
    takes_diamond: others.some(isDiamond),
  };
}

/** The chances that the next seat can make a shkobba, and that it can capture. */
function threats(view, after) {
  if (roundResult(after)) return { sweep: 0, capture: 0 };
  const { rules, table, turn, hands, deck } = after;
  const hidden = hiddenFrom(view.seat, after);
  const cut = rules.cut_shown && view.cut?.choice === "keep" ? view.cut.card : null;
  const unseen = without(hidden, [cut]);
  const known = turn === view.starter ? without(hidden, unseen) : [];
  const size = hands[turn].length || 3; // With no card left, it is dealt three.

  function chanceToHold(fits) {
    if (known.some(fits)) return 1;
    const blanks = unseen.filter((card) => !fits(card)).length;
    let misses = 1;
    for (let drawn = 0; drawn < size - known.length; drawn++) {
      misses *= (blanks - drawn) / (unseen.length - drawn);
    }
    return 1 - misses;
  }

  const isLastCard = deck.length + sum(hands.map((hand) => hand.length)) === 1;
  const total = isLastCard && !rules.last_card_shkobba ? 0 : sum(table.map(valueOf));
  return {
    sweep: chanceToHold((card) => valueOf(card) === total),
    capture: chanceToHold(capturesOn(table)),
  };
}

function matchWinner(end) {
  const { points, ten_diamonds } = roundResult(end);
  const scores = end.scores.map((score, side) => score + points[side]);
  return ten_diamonds ?? winnerAt(scores, end.rules.target, end.rules.win_by);
}

/**
 * Whether `seat` can force an end of the round that favours its side. Any other seat, the partner
 * too, may play any card that it has not seen.
 */
function forces(position, seat, sideFavoured) {
  if (roundResult(position)) return sideFavoured(position) === seat % 2;
  const { hands, table, turn } = position;
  if (turn === seat) {
    const moves = legalMoves(hands[seat], table);
    return moves.some((move) => forces(playCard(position, move), seat, sideFavoured));
  }
  return legalMoves(hiddenFrom(seat, position), table).every((move) => {
    const turnedUp = [cardsOf(move)[0], ...hands[turn].slice(1)];
    const world = hands.map((hand, holder) => (holder === turn ? turnedUp : hand));
    return forces(playCard({ ...position, hands: world }, move), seat, sideFavoured);
  });
}

return { REASONS, explained };
})();

modules["play/steps.mjs"] = (() => {
// Running a generator to its end. Thinking is written as generators, so that the same code serves
// the calls that give a promise and the call that answers at once.
//
// A generator yields a promise to get its result. Wherever its work may pause, it yields nothing,
// and gets the time.

const SLICE_MILLISECONDS = 12;

/** The result, for a generator that yields no promise. */
function runNow(steps) {
  let step = steps.next();
  while (!step.done) step = steps.next(Date.now());
  return step.value;
}

/** A promise of the result. Between slices of the work, a page gets to draw and handle input. */
async function runInSlices(steps) {
  let resumed = Date.now();
  let step = steps.next();
  while (!step.done) {
    let given = step.value ? await step.value : Date.now();
    if (!step.value && given - resumed >= SLICE_MILLISECONDS && typeof setTimeout === "function") {
      await new Promise((resume) => setTimeout(resume, 0));
      given = resumed = Date.now();
    }
    step = steps.next(given);
  }
  return step.value;
}

return { runNow, runInSlices };
})();

modules["search/budget.mjs"] = (() => {
// How much a search may do for one move.

const QUICK_WORLDS = 288;
const { shown } = modules["game/fields.mjs"];

/** The time only guards a slow engine. A fast one gets through the worlds within it. */
const USUAL = { worlds: QUICK_WORLDS, milliseconds: 1000 };
/** More than any engine plays. It ends a search where the clock stands still during work. */
const WORLDS_A_MILLISECOND = 4;
const MOST_WORLDS = 1_000_000;
const MOST_MILLISECONDS = 3_600_000;

/** The budget that a caller's options ask for. Options that ask for none give `usual`. */
function budgetOf({ worlds, milliseconds }, usual = USUAL) {
  if (worlds === undefined && milliseconds === undefined) return usual;
  if (worlds !== undefined && !(Number.isInteger(worlds) && worlds >= 1 && worlds <= MOST_WORLDS)) {
    throw new RangeError(
      `"worlds" must be a whole number from 1 to ${MOST_WORLDS}, not ${shown(worlds)}.`,
    );
  }
  const isTime = typeof milliseconds === "number" && milliseconds > 0;
  if (milliseconds !== undefined && !(isTime && milliseconds <= MOST_MILLISECONDS)) {
    throw new RangeError(
      `"milliseconds" must be a number above 0 and up to ${MOST_MILLISECONDS}, ` +
        `not ${shown(milliseconds)}.`,
    );
  }
  const affordable = Math.min(MOST_WORLDS, Math.ceil(WORLDS_A_MILLISECOND * milliseconds));
  return { worlds: worlds ?? affordable, milliseconds: milliseconds ?? Infinity };
}

return { budgetOf };
})();

modules["game/kinds.mjs"] = (() => {
// Sets of cards as integers, for the code that meets too many of them for text.
//
// Hearts, spades and clubs score alike, so there are 20 kinds of card, and a set packs into 30
// bits: for each value, one for the diamond and two that count the others. Sets then join by + and
// part by -.

const { CARDS, isDiamond, valueOf } = modules["game/cards.mjs"];

const UNITS = new Map(
  CARDS.map((card) => [card, (isDiamond(card) ? 1 : 2) << (3 * (valueOf(card) - 1))]),
);

/** The set of one card. */
const unitOf = (card) => UNITS.get(card);

function pack(cards) {
  let set = 0;
  for (let index = 0; index < cards.length; index++) set += UNITS.get(cards[index]);
  return set;
}

const ALL_CARDS = pack(CARDS);
const SEVEN_OF_DIAMONDS = unitOf("7d");

/** The cards of a set that have this value, from 1 to 10. */
const ofValue = (set, value) => set & (7 << (3 * value - 3));

function countOf(set, value) {
  const bits = (set >> (3 * value - 3)) & 7;
  return (bits >> 1) + (bits & 1);
}

const hasDiamond = (set, value) => (set >> (3 * value - 3)) & 1;

/** The bits of a set that count the cards of this one's kind. */
const kindOf = (card) => (isDiamond(card) ? 1 : 3) * unitOf(card);

const lowestBit = (set) => 31 - Math.clz32(set & -set);

const lowestValue = (set) => ((lowestBit(set) / 3) | 0) + 1;

/** The lowest card of a set that is not empty. A diamond is below the other suits. */
function lowestCard(set) {
  const bit = lowestBit(set);
  return 1 << (bit % 3 === 2 ? bit - 1 : bit);
}

/** A function that adds up a whole number for each card of a set, in three look-ups. */
function summing(numberOf) {
  const sums = new Int32Array(3 * 1024);
  for (let third = 0; third < 3; third++) {
    for (let place = 0; place < 10; place++) {
      const bit = 10 * third + place;
      const cards = bit % 3 === 2 ? 2 : 1;
      const number = cards * numberOf(Math.floor(bit / 3) + 1, bit % 3 === 0);
      const first = 1024 * third;
      for (let lower = 0; lower < 1 << place; lower++) {
        sums[first + (1 << place) + lower] = sums[first + lower] + number;
      }
    }
  }
  return (set) => sums[set & 1023] + sums[1024 + ((set >> 10) & 1023)] + sums[2048 + (set >> 20)];
}

/** Bit v is set if a card of value v can capture on this table. */
function sumsOf(table) {
  let sums = 1;
  for (let rest = table; rest; rest -= lowestCard(rest)) sums |= sums << lowestValue(rest);
  return sums & 0b11111111110;
}

return { unitOf, pack, ALL_CARDS, SEVEN_OF_DIAMONDS, ofValue, countOf, hasDiamond, kindOf, lowestValue, lowestCard, summing, sumsOf };
})();

modules["search/worlds.mjs"] = (() => {
// Worlds: ways to deal the cards that a seat has not seen, as a packed hand for each seat.

const GUESSED_A_WORLD = 8;
const { unseenIn } = modules["game/cards.mjs"];
const { lowestCard, lowestValue, pack, unitOf } = modules["game/kinds.mjs"];

/** A function that deals hands of these sizes from some cards, uniformly. */
function dealerOf(cards, sizes, random) {
  const pool = cards.map(unitOf);
  return () => {
    let left = pool.length;
    return sizes.map((size) => {
      let hand = 0;
      for (let drawn = 0; drawn < size; drawn++) {
        const place = Math.floor(random() * left--);
        const card = pool[place];
        pool[place] = pool[left];
        pool[left] = card;
        hand += card;
      }
      return hand;
    });
  };
}

/** Each hand of `size` of some sorted cards, with the `ways` to deal it but for plain suits. */
function everyHand(cards, size) {
  const hands = new Map();
  function extend(hand, from, key) {
    if (hand.length === size) {
      if (!hands.has(key)) hands.set(key, { hand, ways: 0 });
      hands.get(key).ways += 1;
      return;
    }
    for (let index = from; index < cards.length; index++) {
      extend([...hand, cards[index]], index + 1, key + unitOf(cards[index]));
    }
  }
  extend([], 0, 0);
  return [...hands.values()];
}

/**
 * Up to `size` distinct worlds of the last deal, each with the other seats' `hands` and a `weight`.
 * `factors` may say how much likelier each of those seats, from the next on, is to hold each value.
 */
function lastWorlds(view, size, factors, random) {
  const sizes = view.hand_sizes.map((held, seat) => (seat === view.seat ? 0 : held));
  const unseen = unseenIn(view);
  const deal = dealerOf(unseen, sizes, random);
  const draws = factors ? GUESSED_A_WORLD * size : size;
  const distinct = new Map(
    Array.from({ length: draws }, deal).map((hands) => [hands.join(), hands]),
  );

  // A world weighs its chance over its chance to be drawn, which is exact if all are drawn.
  const anyOne =
    (orderings(pack(unseen)) * product(sizes.map(factorial))) / factorial(unseen.length);
  const worlds = [...distinct.values()].map((hands) => {
    const chance = anyOne / product(hands.map(orderings));
    const guess = factors ? chanceBy(factors, hands, view.seat) : 1;
    return { hands, weight: (guess * chance) / (1 - (1 - chance) ** draws) };
  });
  return worlds.length > size ? thinned(worlds, size, random) : worlds;
}

const product = (numbers) => numbers.reduce((all, number) => all * number, 1);
const factorial = (number) => (number > 1 ? number * factorial(number - 1) : 1);

/** In how many ways the cards of a packed set can change places with others of their kind. */
function orderings(set) {
  let ways = 1;
  for (let rest = set; rest; rest >>= 3) ways *= factorial((rest & 7) >> 1);
  return ways;
}

function chanceBy(factors, hands, seat) {
  let chance = 1;
  for (let ahead = 1; ahead < hands.length; ahead++) {
    for (let rest = hands[(seat + ahead) % hands.length]; rest; rest -= lowestCard(rest)) {
      chance *= factors[10 * ahead + lowestValue(rest) - 11];
    }
  }
  return chance;
}

/** Systematic resampling: evenly spaced marks along the weights, from a random start. */
function thinned(worlds, size, random) {
  const spacing = worlds.reduce((total, { weight }) => total + weight, 0) / size;
  let reached = random();
  const marked = worlds.map(({ hands, weight }) => {
    const before = Math.floor(reached);
    reached += weight / spacing;
    return { hands, weight: Math.floor(reached) - before };
  });
  return marked.filter(({ weight }) => weight);
}

return { dealerOf, everyHand, lastWorlds, chanceBy, thinned };
})();

modules["search/solver.mjs"] = (() => {
// The last deal, solved: exactly with two players, and over sampled worlds with four.

const { CARDS, cardsOf, sum, unseenIn, valueOf } = modules["game/cards.mjs"];
const { bestBy } = modules["game/choosing.mjs"];
const { kindOf, pack, unitOf } = modules["game/kinds.mjs"];
const TEN_DIAMONDS = 23;
const { countIn, DIAMONDS, leadsOf, MAX_SHKOBBAS, tally } = modules["game/rules.mjs"];
const { everyHand, lastWorlds } = modules["search/worlds.mjs"];

const POSITIONS_A_MOVE = 2e7; // Ends the search of a table more crowded than play can make one.

const isSolved = ({ deck_size }) => deck_size === 0;

/**
 * The moves with their mean values over ways to deal the unseen cards, all cards then being known.
 * With two players there is one such world, so the values are exact.
 */
function* solve(view, { moves, payoffs, factors }, { bot, random }) {
  const worlds =
    view.rules.players === 2
      ? lastWorlds(view, 1, null, random)
      : lastWorlds(view, bot.solver_worlds, bot.guesses && factors, random);
  const search = searchFor(view, payoffs, POSITIONS_A_MOVE / worlds.length / moves.length);
  const weights = sum(worlds.map(({ weight }) => weight));
  const solved = moves.map(({ move }) => ({ move, probability: 0, value: 0 }));
  while (worlds.length) {
    const { hands, weight } = worlds.pop();
    hands[view.seat] = pack(view.hand);
    for (const each of solved) each.value += (weight / weights) * search(view, hands, each.move);
    yield;
  }
  bestBy("value", solved).probability = 1;
  return solved;
}

/** A function from the end of the fifth deal to the mean value of all the last deals after it. */
function lastDealsFor(root, payoffs) {
  const [search, known] = [searchFor(root, payoffs, POSITIONS_A_MOVE), new Map()];
  return (end) => {
    const key = [pack(end.table), end.piles.map(pack), end.shkobbas, end.last_capturer].join();
    if (!known.has(key)) {
      const cards = unseenIn({ ...end, hand: [] });
      const [dealt, pool] = [{ ...end, hand_sizes: [3, 3] }, pack(cards)];
      let [total, deals] = [0, 0];
      for (const { hand, ways } of everyHand(cards, 3)) {
        total += ways * search(dealt, [pack(hand), pool - pack(hand)]);
        deals += ways;
      }
      known.set(key, total / deals);
    }
    return known.get(key);
  };
}

const KINDS = CARDS.filter((card) => /[dh]/.test(card)).map((card) => {
  return { value: valueOf(card), unit: unitOf(card), mask: kindOf(card), tally: tally([card]) };
});

const KIND_BY_BIT = KINDS.flatMap((kind) => (kind.mask === kind.unit ? [kind] : [kind, kind]));
const topKind = (set) => KIND_BY_BIT[31 - Math.clz32(set)];

/** The ways to make up a total from a packed table, with no kind below the first. */
function packedSums(table, total, first) {
  const sums = [];
  for (let index = first; index < 2 * total; index++) {
    const { value, unit, mask, tally } = KINDS[index];
    if (!(table & mask)) continue;
    if (value === total) sums.push({ set: unit, tally });
    for (const rest of packedSums(table - unit, total - value, index)) {
      sums.push({ set: unit + rest.set, tally: tally + rest.tally });
    }
  }
  return sums;
}

/**
 * A function that gives the root seat's value by alpha-beta search, from a view, the packed hands
 * and perhaps a first move. After `mostPositions` it ends its line, and goes by what it has seen.
 */
function searchFor(root, payoffs, mostPositions) {
  const { players, last_card_shkobba, ten_diamonds_wins } = root.rules;
  const [us, everything] = [root.seat % 2, tally(CARDS)];
  const known = Array.from({ length: 11 }, () => new Map());
  let start, piles, shkobbas, hands, nodesLeft;

  function capturesOf(table, value) {
    const reachable = table & ((1 << (3 * value)) - 1);
    let captures = known[value].get(reachable);
    if (!captures) {
      captures = packedSums(table, value, 2 * (value - 1)); // An equal card comes first.
      if (!captures.length) captures = packedSums(table, value, 0);
      known[value].set(reachable, (captures = captures.length ? captures : [null]));
    }
    return captures;
  }

  const payoff = (own, other) => payoffs[own * (TEN_DIAMONDS + 1) + other];
  const outright = (side) => (side === us ? payoff(TEN_DIAMONDS, 0) : payoff(0, TEN_DIAMONDS));
  const winsOutright = (pile) => ten_diamonds_wins && countIn(pile, DIAMONDS) === 10;

  function finalValue(capturer) {
    // The last capturer has all that the other side has not, since the leftovers go to it.
    const own = capturer === us ? everything - piles[1 - us] : piles[us];
    const other = capturer === 1 - us ? everything - piles[us] : piles[1 - us];
    if (winsOutright(own) || winsOutright(other)) return outright(capturer);
    let ours = Math.min(shkobbas[us], MAX_SHKOBBAS);
    let theirs = Math.min(shkobbas[1 - us], MAX_SHKOBBAS);
    for (const lead of leadsOf(own, other)) {
      if (lead > 0) ours += 1;
      if (lead < 0) theirs += 1;
    }
    return payoff(ours, theirs);
  }

  /** `left` counts the cards in all the hands, and `taken` is null if the card stays. */
  function afterMove(seat, left, table, capturer, card, taken, alpha, beta) {
    const side = seat % 2;
    const won = taken ? taken.tally + card.tally : 0;
    const rest = taken ? table - taken.set : table + card.unit;
    const shkobba = rest === 0 && (left > 1 || last_card_shkobba) ? 1 : 0;
    const last = taken ? side : capturer;
    if (winsOutright(piles[side] + won)) return outright(side);

    hands[seat] -= card.unit;
    piles[side] += won;
    shkobbas[side] += shkobba;
    const next = (seat + 1) % players;
    const value =
      left === 1 ? finalValue(last) : bestValue(next, left - 1, rest, last, alpha, beta);
    hands[seat] += card.unit;
    piles[side] -= won;
    shkobbas[side] -= shkobba;
    return value;
  }

  function bestValue(seat, left, table, capturer, alpha, beta) {
    const own = seat % 2 === us;
    for (let untried = hands[seat]; untried;) {
      const card = topKind(untried);
      untried &= ~card.mask;
      for (const taken of capturesOf(table, card.value)) {
        const value = afterMove(seat, left, table, capturer, card, taken, alpha, beta);
        if (own) alpha = Math.max(alpha, value);
        else beta = Math.min(beta, value);
        if (alpha >= beta || --nodesLeft <= 0) return own ? alpha : beta;
      }
    }
    return own ? alpha : beta;
  }

  return (view, world, move) => {
    if (start !== view) [start, piles, shkobbas] = [view, view.piles.map(tally), [...view.shkobbas]];
    [hands, nodesLeft] = [world, mostPositions];
    const [left, table] = [sum(view.hand_sizes), pack(view.table)];
    const capturer = view.last_capturer ?? -1;
    if (!move) return bestValue(view.seat, left, table, capturer, -Infinity, Infinity);
    const [played, ...cards] = cardsOf(move);
    const taken = cards.length ? { set: pack(cards), tally: tally(cards) } : null;
    const card = topKind(pack([played]));
    return afterMove(view.seat, left, table, capturer, card, taken, -Infinity, Infinity);
  };
}

return { isSolved, solve, lastDealsFor };
})();

modules["play/sensible.mjs"] = (() => {
// Common sense on top of a network, a search or the solver: prizes, and the end of a match.
//
// A network that plays for the match learns next to nothing where the match is as good as decided,
// since all its moves are then paid alike. So it is asked again, for the round, and the match only
// rules moves out. policy.onnx does that by itself.

const CLEARLY_BETTER = 0.15;
const DECIDED = 0.9;
const RISK = 0.03;
const ROUNDING = 0.0001;
const MARGIN_SHARE = 0.01;
const ROUND_ONLY = 0;
const { GOALS } = modules["export:settings"];
const { haulOf, matchPoints, outrightWins, outshines } = modules["play/prizes.mjs"];

/**
 * The network's opinion of a view, or that of an `agent` that plays by it, made sensible.
 * Both are generators like a player's `weigh`, and must play for the round if the target is 0.
 */
function* weighSensibly(view, network, agent = network) {
  if (GOALS[view.rules.players] === "round") {
    const weighed = yield* agent(view);
    const { moves } = weighed;
    const allowed = winsOr(view, moves, moves.map(() => true));
    const kept = withoutPassedPrizes(view, moves, allowed, CLEARLY_BETTER);
    return { ...weighed, moves: withWinsAt(10, view, among(moves, kept)) };
  }

  const first = yield* network(view);
  const decided = isDecided(chancesOf(first));
  const asked = decided ? { ...view, rules: { ...view.rules, target: ROUND_ONLY } } : view;
  const { moves } = decided || agent !== network ? yield* agent(asked) : first;
  const chances = chancesOf(decided ? first : { moves, odds: first.odds });
  const allowed = winsOr(view, moves, allowedMoves(view, moves, chances, decided));

  // The critic cannot tell a decided match's safe moves apart, so the points rank them.
  const mostPoints = Math.max(...moves.map(({ value }, row) => (allowed[row] ? value : -Infinity)));
  const [bestChance, before, pointValue] = [Math.max(...chances), first.odds[0], first.odds[1]];
  const kept = withoutPassedPrizes(view, moves, allowed, CLEARLY_BETTER);
  const valued = among(moves, kept).map((each, row) => {
    const chance = decided && allowed[row] ? bestChance : chances[row];
    const behind = decided ? Math.min(0, each.value - mostPoints) : 0;
    return { ...each, value: (chance - before) / pointValue + MARGIN_SHARE * behind };
  });
  return { ...first, moves: withWinsAt((1 - before) / pointValue, view, valued) };
}

/** The solver's moves, taking prizes and winning points. With two players they only break ties. */
function solvedSensibly(view, moves, odds) {
  let margin = view.rules.players === 2 ? ROUNDING : CLEARLY_BETTER;
  let allowed = moves.map(() => true);
  if (GOALS[view.rules.players] === "match") {
    const chances = chancesOf({ moves, odds });
    allowed = allowedMoves(view, moves, chances, false);
    if (isDecided(chances)) margin = Math.max(ROUNDING, margin * MARGIN_SHARE);
  }
  const kept = withoutPassedPrizes(view, moves, winsOr(view, moves, allowed), margin);
  return bestKept(moves, kept);
}

const chancesOf = ({ moves, odds }) =>
  moves.map(({ value }) => Math.min(1, Math.max(0, odds[0] + value * odds[1])));

function isDecided(chances) {
  const best = Math.max(...chances);
  return best >= DECIDED || best <= 1 - DECIDED;
}

const haulsOf = (view, moves) => moves.map(({ move }) => haulOf(view, move));

/** The safe moves that reach the target, if any do. Else the safe ones, or all if undecided. */
function allowedMoves(view, moves, chances, decided) {
  const enough = Math.max(...chances) - RISK;
  const safe = chances.map((chance) => chance >= enough);
  const winning = matchPoints(view, haulsOf(view, moves)).map((wins, row) => wins && safe[row]);
  return winning.includes(true) ? winning : safe.map((isSafe) => isSafe || !decided);
}

/** Ten diamonds are too rare for a network to learn their worth, so they overrule it. */
function winsOr(view, moves, allowed) {
  const wins = outrightWins(view, haulsOf(view, moves));
  return wins.includes(true) ? wins : allowed;
}

function withWinsAt(value, view, moves) {
  const wins = outrightWins(view, haulsOf(view, moves));
  return moves.map((each, row) => (wins[row] ? { ...each, value } : each));
}

/** The allowed moves, less those that pass up a prize and gain at most the margin. */
function withoutPassedPrizes(view, moves, allowed, margin) {
  const hauls = haulsOf(view, moves);
  const passes = (row) => (haul, prize) =>
    allowed[prize] && moves[row].value <= moves[prize].value + margin && outshines(haul, hauls[row]);
  return allowed.map((isAllowed, row) => isAllowed && !hauls.some(passes(row)));
}

/** The moves with all the probability on those kept. If a search gave them none, values decide. */
function among(moves, kept) {
  const shares = moves.map(({ probability }, row) => (kept[row] ? probability : 0));
  const total = shares.reduce((all, share) => all + share);
  if (total === 0) return bestKept(moves, kept);
  return moves.map((each, row) => ({ ...each, probability: shares[row] / total }));
}

function bestKept(moves, kept) {
  const values = moves.map(({ value }, row) => (kept[row] ? value : -Infinity));
  const best = values.indexOf(Math.max(...values));
  return moves.map((each, row) => ({ ...each, probability: Number(row === best) }));
}

return { weighSensibly, solvedSensibly };
})();

modules["play/player.mjs"] = (() => {
// What both entries do with a checked view, whatever runs their network.
//
// A player is `{ bot, weigh, random }`. `bot` has its level's settings. `weigh(view)` is a generator,
// as steps.mjs describes them, of the network's opinion: `moves`, each with its `probability` and
// `value`; the round's `payoffs`, by this side's points and the other's; `odds`, by which a value v
// means a winning chance of odds[0] + v * odds[1]; and in the last deal `factors`, its guess at the
// other hands.

const { bestBy } = modules["game/choosing.mjs"];
const { isSolved, solve } = modules["search/solver.mjs"];
const { moveAt } = modules["play/dial.mjs"];
const { solvedSensibly } = modules["play/sensible.mjs"];

/** What the player thinks of a view, at full strength. */
function* assessView(view, player) {
  const weighed = yield* player.weigh(view);
  let { moves } = weighed;
  if (isSolved(view)) {
    moves = yield* solve(view, weighed, player);
    if (player.bot.sensible) moves = solvedSensibly(view, moves, weighed.odds);
  }
  const { move, value } = bestBy("probability", moves);
  const chance = Math.min(1, Math.max(0, weighed.odds[0] + (value || 0) * weighed.odds[1]));
  return { move, chance, moves };
}

function* chooseMove(view, player) {
  function* think(seen) {
    return (yield* assessView(seen, player)).move;
  }
  return yield* moveAt(player.bot.strength, view, think, player.random);
}

return { assessView, chooseMove };
})();

modules["features/turn.mjs"] = (() => {
// What the seat to move knows, in the form in which the features and the reader take it.

const LAID_INSTEAD = 0;
const MISSED_PRIZE = 2;
const TOOK_INSTEAD = 1;
const { cardsOf, CUT_MOVES, moveOf, sum } = modules["game/cards.mjs"];
const { ALL_CARDS, ofValue, pack, SEVEN_OF_DIAMONDS, summing, sumsOf, unitOf } = modules["game/kinds.mjs"];
const { legalMoves, movesOfDeal } = modules["game/rules.mjs"];

/** How many cards a packed set has, and what their values add up to. */
const sizeOf = summing(() => 1);
const totalOf = summing((value) => value);

/**
 * A view with its sets packed. `piles` has this side's first, and `clues` runs by seats ahead.
 * `heldCut` is the cut card while it is turned up, or known to be in the starter's hand.
 */
function turnOf(view) {
  const side = view.seat % 2;
  const hand = pack(view.hand);
  const table = pack(view.table);
  const piles = [pack(view.piles[side]), pack(view.piles[1 - side])];
  const heldCut = heldCutIn(view);
  const elsewhere = ALL_CARDS - hand - table - piles[0] - piles[1];
  const unseen = heldCut && !view.hand.includes(heldCut) ? elsewhere - unitOf(heldCut) : elsewhere;
  const inHands = sum(view.hand_sizes);
  const clues = cluesIn(view, table, inHands);
  return {
    view,
    atCut: view.deck_size === 40,
    inHands,
    hand,
    table,
    piles,
    heldCut,
    unseen,
    clues,
  };
}

function heldCutIn({ rules, cut, seat, starter, table, piles }) {
  if (!cut?.card || cut.choice === "throw" || !(rules.cut_shown || seat === starter)) return null;
  const played = [table, ...piles].some((cards) => cards.includes(cut.card));
  return played ? null : cut.card;
}

/**
 * What each seat's known moves of this deal give away: the cards that it `played`, and for each way
 * of passing up a capture, the values that it `passed`. Bit v stands for value v.
 */
function cluesIn(view, tableNow, inHands) {
  const { players } = view.rules;
  const clues = view.hand_sizes.map(() => ({ played: 0, passed: [0, 0, 0] }));
  const moves = movesOfDeal(view);
  let table = tableNow;
  for (let back = 1; back <= moves.length; back++) {
    const cards = cardsOf(moves[moves.length - back]);
    const card = unitOf(cards[0]);
    const taken = pack(cards) - card;
    table += taken || -card;
    const clue = clues[-back & (players - 1)];
    clue.played += card;
    if (inHands + back <= players) continue; // A seat's last card leaves no hand to learn about.
    const others = ~(1 << totalOf(card));
    clue.passed[taken ? TOOK_INSTEAD : LAID_INSTEAD] |= sumsOf(table) & others;
    if (taken !== table && !(taken & SEVEN_OF_DIAMONDS)) {
      clue.passed[MISSED_PRIZE] |= prizeValues(table) & others;
    }
  }
  return clues;
}

/** Bit v is set if a card of value v would make a shkobba or take the seven of diamonds. */
function prizeValues(table) {
  let values = table && totalOf(table) <= 10 ? 1 << totalOf(table) : 0;
  if (table & SEVEN_OF_DIAMONDS) {
    values |= 1 << 7;
    const withTheSeven = sumsOf(table - SEVEN_OF_DIAMONDS) << 7;
    for (let value = 8; value <= 10; value++) {
      if (!ofValue(table, value)) values |= withTheSeven & (1 << value);
    }
  }
  return values;
}

/**
 * The legal moves, each with its `card` and what it has `taken`, packed. Of moves that differ only
 * in plain suits, that with the lowest cards is listed; but a shown cut card is played first.
 */
function candidatesOf({ rules, cut, hand, table, deck_size }) {
  if (deck_size === 40)
    return CUT_MOVES.map((move) => ({ move, card: unitOf(cut.card), taken: 0 }));
  const shown = rules.cut_shown && hand.includes(cut?.card) ? cut.card : null;
  const candidates = [];
  for (const move of legalMoves(hand, table)) {
    const cards = cardsOf(move);
    const card = unitOf(cards[0]);
    const taken = pack(cards) - card;
    if (candidates.some((other) => other.card === card && other.taken === taken)) continue;
    const played = card === unitOf(shown) ? moveOf(shown, cards.slice(1)) : move;
    candidates.push({ move: played, card, taken });
  }
  return candidates;
}

return { sizeOf, totalOf, turnOf, heldCutIn, candidatesOf };
})();

modules["features/estimates.mjs"] = (() => {
// The rough worth of cards, and the expected outcome of each race, as these features use them.

const A_CARD = 6;
const A_DIAMOND = 18;
const A_SEVEN = 33;
const A_SIX = 12;
const POINT = 100;
const { countOf, summing } = modules["game/kinds.mjs"];

const worth = summing((value, diamond) => {
  const major = { 6: A_SIX, 7: diamond ? A_SEVEN + POINT : A_SEVEN }[value] ?? 0;
  return A_CARD + (diamond ? A_DIAMOND : 0) + major;
});

const diamondsIn = summing((value, diamond) => Number(diamond));

/** The expected point of a race for most of `all` cards, of which each side has some. */
function expectedLead(own, other, all, spread) {
  const lead = own - other;
  const left = Math.max(0, all - own - other);
  if (Math.abs(lead) > left || left === 0) return Math.sign(lead);
  return Math.tanh((0.85 * lead) / Math.sqrt(spread * left));
}

/** The chance of ending with `wanted` of four cards, if each that is left is a coin flip. */
function shareOfFour(own, left, wanted) {
  if (left === 0) return Number(own === wanted);
  return (shareOfFour(own, left - 1, wanted) + shareOfFour(own + 1, left - 1, wanted)) / 2;
}

/** By this side's count of a value and the other's: the chance of a tie, and the expected point. */
const RACES_OF_FOUR = [0, 1, 2, 3, 4].map((own) =>
  [0, 1, 2, 3, 4].map((other) => {
    const left = Math.max(0, 4 - own - other);
    const shares = [0, 1, 2, 3, 4].map((wanted) => shareOfFour(own, left, wanted));
    return { tie: shares[2], point: shares[3] + shares[4] - shares[0] - shares[1] };
  }),
);

function expectedBarmila(own, other) {
  const sevens = RACES_OF_FOUR[countOf(own, 7)][countOf(other, 7)];
  return sevens.point + sevens.tie * RACES_OF_FOUR[countOf(own, 6)][countOf(other, 6)].point;
}

return { worth, diamondsIn, expectedLead, RACES_OF_FOUR, expectedBarmila };
})();

modules["features/hands.mjs"] = (() => {
// What the moving seat can guess of the other hands, from the unseen cards and the clues.

const KNOWN = 1000.0;
const PASSED_FACTORS = [0.15000000596046448, 0.6000000238418579, 0.10000000149011612];
const { valueOf } = modules["game/cards.mjs"];
const { countOf, ofValue, unitOf } = modules["game/kinds.mjs"];
const { sizeOf } = modules["features/turn.mjs"];
const { worth } = modules["features/estimates.mjs"];

/** The guess for the latest turn. Arrays by value begin at index 1. */
const outlook = {
  elsewhere: 0, // the unseen cards, and a cut card that another seat holds
  weights: [0, 1, 2, 3].map(() => new Float64Array(11)), // by seats ahead and by value
  draws: new Float64Array(4 * 3), // by seats ahead: each draw's chance to be one given card
  nextWeights: new Float64Array(2 * 32), // of each set of low values, and of high ones
  nextHolds: new Float64Array(11), // the chance that the next seat holds each value
  cardWorth: new Float64Array(11), // of an unseen card of each value, on average
};

/** Fill the outlook. `reading` corrects the fixed guess. */
function guessHands(turn, reading) {
  const { view, unseen, heldCut } = turn;
  const known = view.seat === view.starter ? null : heldCut;
  outlook.elsewhere = known ? unseen + unitOf(known) : unseen;
  for (let ahead = 1; ahead < view.rules.players; ahead++) {
    const isStarter = (view.seat + ahead) % view.rules.players === view.starter;
    guessHand(turn, reading, ahead, isStarter ? known : null);
  }
  const { elsewhere, weights, nextWeights } = outlook;
  for (let value = 1; value <= 10; value++) {
    const cards = ofValue(elsewhere, value);
    outlook.cardWorth[value] = worth(cards) / Math.max(1, sizeOf(cards));
    outlook.nextHolds[value] = holds(1, weights[1][value]);
  }
  for (let values = 1; values < 32; values++) {
    const lowest = 32 - Math.clz32(values & -values);
    const rest = values & (values - 1);
    nextWeights[values] = nextWeights[rest] + weights[1][lowest];
    nextWeights[32 + values] = nextWeights[32 + rest] + weights[1][5 + lowest];
  }
}

function guessHand({ view, unseen, clues }, reading, ahead, known) {
  const weights = outlook.weights[ahead];
  const held = view.hand_sizes[(view.seat + ahead) % view.rules.players];
  const size = sizeOf(unseen);
  const draws = held ? held - (known ? 1 : 0) : Math.min(3, view.deck_size);
  for (let drawn = 0; drawn < 3; drawn++) {
    outlook.draws[3 * ahead + drawn] = drawn < draws ? 1 / Math.max(1, size - drawn) : 0;
  }
  let total = 0;
  for (let value = 1; value <= 10; value++) {
    weights[value] = countOf(unseen, value);
    if (0 < held && held < size) {
      weights[value] *= reading[10 * ahead + value - 11];
      for (let way = 0; way < 3; way++) {
        if ((clues[ahead].passed[way] >> value) & 1) weights[value] *= PASSED_FACTORS[way];
      }
    }
    total += weights[value];
  }
  for (let value = 1; value <= 10; value++) weights[value] *= size / Math.max(total, 1e-6);
  if (known) weights[valueOf(known)] = KNOWN;
}

/** The chance that a seat holds any of some cards, given their total weight. */
function holds(ahead, weight) {
  if (weight >= KNOWN) return 1;
  let without = 1;
  for (let drawn = 0; drawn < 3; drawn++) {
    without *= Math.max(0, 1 - weight * outlook.draws[3 * ahead + drawn]);
  }
  return 1 - without;
}

/** The chance that the next seat holds any of some values, where bit v stands for value v. */
const nextHoldsAny = (values) =>
  holds(1, outlook.nextWeights[(values >> 1) & 31] + outlook.nextWeights[32 + (values >> 6)]);

return { outlook, guessHands, holds, nextHoldsAny };
})();

modules["features/layout.mjs"] = (() => {
// A network's input as one vector with named parts.

/** The `vector`, each of its `parts`, and the column at which each `starts`. */
function layOut(sizes) {
  const vector = new Float64Array(Object.values(sizes).reduce((all, size) => all + size));
  const starts = {};
  let start = 0;
  const parts = Object.entries(sizes).map(([name, size]) => {
    starts[name] = start;
    return [name, vector.subarray(start, (start += size))];
  });
  return { vector, starts, parts: Object.fromEntries(parts) };
}

return { layOut };
})();

modules["features/tables.mjs"] = (() => {
// What the look ahead looks up, in place of working it out.
//
// A card must take an equal one, so a table is nearly a set of values: ten bits, of which bit v
// stands for the value v + 1. In the look ahead, a `rank` is such a v.

const A_CARD = 6;
const A_SEVEN = 33;
const A_SIX = 12;

const lowestRank = (ranks) => 31 - Math.clz32(ranks & -ranks);

/** The bits of a packed set that count the cards of this rank. */
const ofRank = (rank) => 7 << (3 * rank);

/** By table: the sum of its values, and the cards that could capture on it, as a packed mask. */
const SUMS = new Int8Array(1024);
const CAPTORS = new Int32Array(1024);

/** By table and rank: the set that a card of that rank takes, and the cards that would take it. */
const TAKES = new Int16Array(1024 * 10);
const TAKERS = new Int32Array(1024 * 10);

function fillTakes() {
  const worths = new Int16Array(1024);
  const sums = [];
  for (let set = 1; set < 1024; set++) {
    const rank = lowestRank(set);
    SUMS[set] = SUMS[set & (set - 1)] + rank + 1;
    worths[set] = worths[set & (set - 1)] + A_CARD + (rank === 5 ? A_SIX : rank === 6 ? A_SEVEN : 0);
    if (SUMS[set] <= 10) sums.push(set);
  }
  // The last to be written wins: an equal card, else the sum of most worth, else the highest.
  const isSingle = (set) => Number((set & (set - 1)) === 0);
  sums.sort((a, b) => isSingle(a) - isSingle(b) || worths[a] - worths[b] || a - b);
  for (const taken of sums) {
    for (let table = taken; table < 1024; table = (table + 1) | taken) {
      TAKES[10 * table + SUMS[taken] - 1] = taken;
    }
  }
}

function fillTakers() {
  for (let table = 1; table < 1024; table++) {
    for (let rank = 0; rank < 10; rank++) {
      for (let taken = TAKES[10 * table + rank]; taken; taken &= taken - 1) {
        TAKERS[10 * table + lowestRank(taken)] |= ofRank(rank);
        CAPTORS[table] |= ofRank(rank);
      }
    }
  }
}

fillTakes();
fillTakers();

/** The chance that a hand of up to three cards, drawn from a pool, has a card of a part of it. */
function chanceToHold(held, pool, part) {
  if (pool < held) return 1;
  const rest = pool - part;
  if (held === 1) return part / pool;
  if (held === 2) return 1 - (rest * (rest - 1)) / (pool * (pool - 1));
  return 1 - (rest * (rest - 1) * (rest - 2)) / (pool * (pool - 1) * (pool - 2));
}

return { lowestRank, ofRank, SUMS, CAPTORS, TAKES, TAKERS, chanceToHold };
})();

modules["features/expectimax.mjs"] = (() => {
// A look ahead: what this side can expect to gain over the next few moves, by expectimax.
//
// It follows every value that each other seat could play, and this hand's best answers. A seat
// prefers the cards that appeal to it, so each one that it plays also changes the guess at the rest
// of its hand. The Python module says what each constant means.

const DEALT_CAPTURE = 0.45;
const DEALT_CARD = 1.3;
const DEALT_REST = 0.45;
const DEALT_SWEEP = 1.25;
const DEPTH = 4;
const FEARED_CAPTURE = 0.85;
const FEARED_CARD = 1.25;
const FEARED_SWEEP = 2.0;
const FLOOR = 0.05;
const FOLLOW_UP = 12.0;
const LAID_SHARE = 0.2;
const LEFT_CAPTURE = 0.05;
const LEFT_CARD = 0.4;
const LEFT_REST = -0.15;
const LEFT_SWEEP = 1.45;
const PLAYED_SHARE = 0.3;
const TEMPERATURE = 0.17;
const { countOf, lowestCard } = modules["game/kinds.mjs"];
const { sizeOf } = modules["features/turn.mjs"];
const { CAPTORS, chanceToHold, lowestRank, ofRank, SUMS, TAKERS, TAKES } = modules["features/tables.mjs"];

// What a table exposes: for a seat's choice, at the end of a line, and at the end of a deal.
const FEARED = { card: FEARED_CARD, capture: FEARED_CAPTURE, sweep: FEARED_SWEEP, rest: 0 };
const LEFT = { card: LEFT_CARD, capture: LEFT_CAPTURE, sweep: LEFT_SWEEP, rest: LEFT_REST };
const DEALT = { card: DEALT_CARD, capture: DEALT_CAPTURE, sweep: DEALT_SWEEP, rest: DEALT_REST };

/** What all the lines after one move share. A line changes it on the way down, and puts it back. */
const line = {
  players: 2,
  depth: DEPTH,
  lastDeal: false,
  public: 0, // the cards that the other seats take the next one to draw from
  hand: new Int8Array(2), // the ranks left to this seat; -1 for none
  handWorths: new Float64Array(2),
  tableWorths: new Float64Array(10), // of the card of each rank on the table
  unseenWorths: new Float64Array(10), // of an unseen card of each rank, on average
  factors: new Float64Array(4 * 10), // by seats ahead: how likely it has each card
};
const { hand, handWorths, tableWorths, unseenWorths, factors } = line;

/** By depth: a seat's factors before it plays, and by the rank played, those for the rest. */
const CHOICES = Array.from({ length: DEPTH }, () => {
  return { before: new Float64Array(10), kept: new Float64Array(10 * 10) };
});
const appeals = new Float64Array(10);
const captors = new Int32Array(10);

/**
 * What this side can expect to gain from a spot on, in points. The `doubled` ranks appear when
 * their twin is taken. `moves` were followed so far. `capturer` is 1 for this side, else -1 or 0.
 */
function lookAhead(table, doubled, unseen, inHands, moves, capturer) {
  const ahead = (moves + 1) & (line.players - 1);
  if (inHands === 0 && line.lastDeal) return capturer * worthOf(table);
  if (inHands === 0 || moves === line.depth) return leaf(table, doubled, unseen, inHands, ahead);
  if (ahead > 0) return meanReply(table, doubled, unseen, inHands, moves, capturer);
  let best = -Infinity;
  for (let place = 0; place < 2; place++) {
    const rank = hand[place];
    if (rank < 0) continue;
    hand[place] = -1;
    const value = played(table, doubled, unseen, inHands, moves, capturer, rank, handWorths[place]);
    hand[place] = rank;
    best = Math.max(best, value);
  }
  return best;
}

function meanReply(table, doubled, unseen, inHands, moves, capturer) {
  const { before, kept } = CHOICES[moves];
  const first = 10 * ((moves + 1) & (line.players - 1));
  const keeps = heldOf(inHands) - 1;
  for (let rank = 0; rank < 10; rank++) before[rank] = factors[first + rank];
  if (keeps) weighChoices(table, doubled, inHands, before, kept);
  let mean = 0;
  let total = 0;
  for (let rank = 0; rank < 10; rank++) {
    if (!(unseen & ofRank(rank))) continue;
    const rest = unseen - lowestCard(unseen & ofRank(rank));
    let weight = before[rank] * countOf(unseen, rank + 1);
    if (keeps) {
      weight *= waysToKeep(kept, rank, rest, keeps);
      for (let other = 0; other < 10; other++) factors[first + other] = kept[10 * rank + other];
    }
    mean +=
      weight * played(table, doubled, rest, inHands, moves, capturer, rank, unseenWorths[rank]);
    total += weight;
  }
  for (let rank = 0; rank < 10; rank++) factors[first + rank] = before[rank];
  return mean / total;
}

/** What this side can expect if the seat to move plays a card of this rank and worth. */
function played(table, doubled, unseen, inHands, moves, capturer, rank, worth) {
  const taken = TAKES[10 * table + rank];
  if (taken) {
    const side = moves & 1 ? 1 : -1;
    const left = (table ^ taken) | (doubled & taken);
    const gain = worth + worthOf(taken) + shkobbaOf(left, inHands);
    return side * gain + lookAhead(left, doubled & ~taken, unseen, inHands - 1, moves + 1, side);
  }
  const before = tableWorths[rank];
  tableWorths[rank] = worth;
  const value = lookAhead(table | (1 << rank), doubled, unseen, inHands - 1, moves + 1, capturer);
  tableWorths[rank] = before;
  return value;
}

/** How many cards the seat to move has, or will be dealt. */
const heldOf = (inHands) => (inHands ? (inHands + line.players - 1) >> (line.players >> 1) : 3);

const shkobbaOf = (left, inHands) => (left === 0 && !(line.lastDeal && inHands === 1) ? 1 : 0);

/** The cards of the value that would empty the table. */
const sweepersOf = (table, doubled) =>
  table && SUMS[table] <= 10 && !doubled ? ofRank(SUMS[table] - 1) : 0;

function worthOf(ranks) {
  let total = 0;
  for (let rest = ranks; rest; rest &= rest - 1) total += tableWorths[lowestRank(rest)];
  return total;
}

/** What the seat to move stands to take, if its hand is drawn from `pool`. */
function exposed(table, sweepers, inHands, pool, shares) {
  const held = heldOf(inHands);
  const size = sizeOf(pool);
  let total = shares.capture * chanceToHold(held, size, sizeOf(pool & CAPTORS[table]));
  for (let rest = table; rest; rest &= rest - 1) {
    const rank = lowestRank(rest);
    const chance = chanceToHold(held, size, sizeOf(pool & TAKERS[10 * table + rank]));
    total += tableWorths[rank] * (shares.card * chance - shares.rest);
  }
  return sweepers
    ? total + shares.sweep * chanceToHold(held, size, sizeOf(pool & sweepers))
    : total;
}

/** What this side can expect of the table at the end of a line. */
function leaf(table, doubled, unseen, inHands, ahead) {
  const side = ahead & 1 ? -1 : 1;
  const sweepers = sweepersOf(table, doubled);
  if (inHands === 0) return side * exposed(table, sweepers, 0, unseen, DEALT);
  const stake = exposed(table, 0, inHands, unseen, LEFT);
  if (!(unseen & sweepers)) return side * stake;
  let total = 0;
  for (let rank = 0; rank < 10; rank++) {
    total += factors[10 * ahead + rank] * countOf(unseen, rank + 1);
  }
  const share = (factors[10 * ahead + SUMS[table] - 1] * sizeOf(unseen & sweepers)) / total;
  return side * (stake + LEFT.sweep * (1 - (1 - share) ** heldOf(inHands)));
}

/** Fill `kept`: a seat's factors, times the chance that it played each rank before each other. */
function weighChoices(table, doubled, inHands, before, kept) {
  for (let rank = 0; rank < 10; rank++) {
    const worth = unseenWorths[rank];
    const taken = TAKES[10 * table + rank];
    const left = taken ? (table ^ taken) | (doubled & taken) : table | (1 << rank);
    const gain = taken ? worth + worthOf(taken) + shkobbaOf(left, inHands) : -LAID_SHARE * worth;
    const lying = tableWorths[rank];
    if (!taken) tableWorths[rank] = worth;
    const fear = exposed(
      left,
      sweepersOf(left, doubled & ~taken),
      inHands - 1,
      line.public,
      FEARED,
    );
    tableWorths[rank] = lying;
    appeals[rank] = Math.exp((gain - fear - PLAYED_SHARE * worth) / TEMPERATURE);
    captors[rank] = CAPTORS[left];
  }
  for (let rank = 0; rank < 10; rank++) {
    for (let other = 0; other <= rank; other++) {
      const first = appeals[rank] * (captors[rank] & ofRank(other) ? FOLLOW_UP : 1);
      const second = appeals[other] * (captors[other] & ofRank(rank) ? FOLLOW_UP : 1);
      const chance = first / (first + second);
      kept[10 * rank + other] = before[other] * (FLOOR + chance);
      kept[10 * other + rank] = before[rank] * (FLOOR + 1 - chance);
    }
  }
}

/** The total weight of the hands of one or two cards that a seat may have kept. */
function waysToKeep(kept, rank, unseen, cards) {
  let total = 0;
  let squares = 0;
  for (let other = 0; other < 10; other++) {
    const weight = kept[10 * rank + other] * countOf(unseen, other + 1);
    total += weight;
    squares += weight * kept[10 * rank + other];
  }
  return cards === 1 ? total : total * total - squares;
}

return { line, lookAhead };
})();

modules["features/lookahead.mjs"] = (() => {
// The block `lookahead`: what this side can expect to gain in the next few moves.

const DEPTH = 4;
const WIDE_DEPTH = 2;
const BARMILA_SHARE = 0.8;
const FEATURES = {"look": 1, "worths": 4};
const HAYYA = 1.2;
const LEAST_FACTOR = 0.01;
const LOOK_SCALE = 2.0;
const MOST_FACTOR = 20.0;
const { countOf, hasDiamond, lowestCard, lowestValue } = modules["game/kinds.mjs"];
const { layOut } = modules["features/layout.mjs"];
const { sizeOf } = modules["features/turn.mjs"];
const { diamondsIn, expectedLead, RACES_OF_FOUR } = modules["features/estimates.mjs"];
const { outlook } = modules["features/hands.mjs"];
const { line, lookAhead } = modules["features/expectimax.mjs"];

// `worths` are those of a card, and what a diamond, a seven and a six add to it.
const { vector, starts, parts } = layOut(FEATURES);
const { worths } = parts;

const lookahead = {
  vector,
  starts,
  describing(turn) {
    startLines(turn.view);
    return ({ card, taken }) => {
      weighRaces(turn.piles[0] + (taken && card + taken), turn.piles[1]);
      parts.look[0] = turn.atCut ? 0 : LOOK_SCALE * lookAfter(turn, card, taken);
    };
  },
};

function startLines({ rules, deck_size }) {
  line.players = rules.players;
  line.lastDeal = deck_size === 0;
  line.depth = rules.players === 2 || line.lastDeal ? DEPTH : WIDE_DEPTH;
  for (let ahead = 1; ahead < rules.players; ahead++) {
    for (let value = 1; value <= 10; value++) {
      const factor = outlook.weights[ahead][value] / Math.max(1, countOf(outlook.elsewhere, value));
      line.factors[10 * ahead + value - 1] = Math.min(MOST_FACTOR, Math.max(LEAST_FACTOR, factor));
    }
  }
}

const karta = (own, other) => expectedLead(own, other, 40, 2.2);
const dinari = (own, other) => expectedLead(own, other, 10, 1.1);
const majority = (own, other) => RACES_OF_FOUR[own][other].point;
const tie = (own, other) => RACES_OF_FOUR[own][other].tie;

/** What a card is worth in a race for `all` cards, judged by who gets the next `stride` of them. */
function slope(race, own, other, all, stride = 1) {
  const step = Math.min(stride, Math.max(1, all - own - other));
  const won = race(Math.min(all, own + step), other);
  return (won - race(own, Math.min(all, other + step))) / (2 * step);
}

function weighRaces(own, other) {
  const [sevens, otherSevens] = [countOf(own, 7), countOf(other, 7)];
  const [sixes, otherSixes] = [countOf(own, 6), countOf(other, 6)];
  const bySixes = slope(tie, sevens, otherSevens, 4) * majority(sixes, otherSixes);
  worths[0] = slope(karta, sizeOf(own), sizeOf(other), 40, 3);
  worths[1] = slope(dinari, diamondsIn(own), diamondsIn(other), 10);
  worths[2] = BARMILA_SHARE * (slope(majority, sevens, otherSevens, 4) + bySixes);
  worths[3] = BARMILA_SHARE * tie(sevens, otherSevens) * slope(majority, sixes, otherSixes, 4);
}

/** Of those of the cards that have this value. */
function meanWorth(cards, value) {
  const diamonds = hasDiamond(cards, value) / Math.max(1, countOf(cards, value));
  const major = value === 7 ? worths[2] + HAYYA * diamonds : value === 6 ? worths[3] : 0;
  return worths[0] + worths[1] * diamonds + major;
}

function lookAfter({ view, hand, table: before, inHands }, card, taken) {
  const table = taken ? before - taken : before + card;
  const unseen = outlook.elsewhere;
  line.public = unseen + hand - card;
  let ranks = 0;
  let doubled = 0;
  for (let value = 1; value <= 10; value++) {
    if (countOf(table, value) > 0) ranks |= 1 << (value - 1);
    if (countOf(table, value) > 1) doubled |= 1 << (value - 1);
    line.tableWorths[value - 1] = meanWorth(table, value);
    line.unseenWorths[value - 1] = meanWorth(unseen, value);
  }
  line.hand.fill(-1);
  for (let place = 0, rest = hand - card; rest; place++, rest -= lowestCard(rest)) {
    line.hand[place] = lowestValue(rest) - 1;
    line.handWorths[place] = meanWorth(lowestCard(rest), lowestValue(rest));
  }
  const isOurs = taken || view.last_capturer === view.seat % 2;
  const capturer = isOurs ? 1 : view.last_capturer === null ? 0 : -1;
  return lookAhead(ranks, doubled, unseen, inHands - 1, 0, capturer);
}

return { lookahead };
})();

modules["features/replies.mjs"] = (() => {
// A rough look past a move: the next seat's reply with each value, and this hand's answer to it.

const POINT = 100;
const EXPOSED_SHARE = 0.4;
const LAID_SHARE = 0.3;
const LATER_SHARE = 0.5;
const LATER_WORTH = 12;
const SWEEP_FEAR = 10;
const { countOf, lowestCard, lowestValue, ofValue, sumsOf } = modules["game/kinds.mjs"];
const { sizeOf } = modules["features/turn.mjs"];
const { worth } = modules["features/estimates.mjs"];
const { nextHoldsAny, outlook } = modules["features/hands.mjs"];

const worths = new Int32Array(11);
const ownTakes = new Int32Array(11);
const appeals = new Int32Array(11);
const outcomes = new Float64Array(4 * 11);

/** The cards of most worth that each value up to `most` can take. Ties go to high cards. */
function writeTakes(table, most, takes) {
  for (let value = 0; value <= most; value++) {
    worths[value] = value ? -1e6 : 0;
    takes[value] = 0;
  }
  for (let rest = table; rest && lowestValue(rest) < most; rest -= lowestCard(rest)) {
    const card = lowestCard(rest);
    const own = lowestValue(rest);
    for (let value = most; value >= own; value--) {
      const gain = worths[value - own] + worth(card);
      const set = takes[value - own] + card;
      if (gain > 0 && (gain > worths[value] || (gain === worths[value] && set > takes[value]))) {
        worths[value] = gain;
        takes[value] = set;
      }
    }
  }
  for (let value = 1; value <= most; value++) {
    if (ofValue(table, value)) takes[value] = lowestCard(ofValue(table, value));
  }
}

function bestTake(table, value) {
  if (ofValue(table, value)) return lowestCard(ofValue(table, value));
  writeTakes(table, value, ownTakes);
  return ownTakes[value];
}

/** Fill `answers`, `replies` and `exchange`, for the table and the hand that a move leaves. */
function describeExchange(table, total, hand, takes, { answers, replies, exchange }) {
  answers.fill(0);
  replies.fill(0);
  exchange.fill(0);
  if (!hand) return;
  const weights = outlook.weights[1];
  for (let value = 1; value <= 10; value++) {
    appeals[value] = 0;
    if (weights[value] === 0) continue;
    tryReply(value, takes[value], table, total, hand);
    answers[value - 1] = outcomes[4 * value + 1];
  }

  // The seat plays a value if it holds that one and none that appeals more.
  for (let value = 1; value <= 10; value++) {
    if (weights[value] === 0) continue;
    let better = 0;
    for (let other = 1; other <= 10; other++) {
      if (appeals[other] > appeals[value]) better |= 1 << other;
    }
    const share = 2 * (nextHoldsAny(better | (1 << value)) - nextHoldsAny(better));
    replies[value - 1] = share;
    for (let part = 0; part < 4; part++) exchange[part] += share * outcomes[4 * value + part];
  }
}

/** The next seat plays a card of this value, plain if one is left, and takes `taken`. */
function tryReply(value, taken, table, total, hand) {
  const diamond = 1 << (3 * value - 3);
  const card = ofValue(outlook.elsewhere, value) > diamond ? 2 * diamond : diamond;
  const left = taken ? table - taken : table + card;
  const leftTotal = taken ? total - value : total + value;
  const gain = taken ? worth(taken + card) + (left ? 0 : POINT) : -worth(card) >> 1;
  const sweepable = 0 < leftTotal && leftTotal <= 10;
  const sweepers = sweepable ? countOf(outlook.elsewhere + hand - card, leftTotal) : 0;
  appeals[value] = (gain - SWEEP_FEAR * sizeOf(hand) * sweepers) * 10 - value;

  outcomes[4 * value] = gain / POINT;
  outcomes[4 * value + 1] = bestAnswer(left, leftTotal, hand);
  outcomes[4 * value + 2] = sweepable && ofValue(hand, leftTotal) ? 1 : 0;
  outcomes[4 * value + 3] = left ? 0 : 1;
}

/** The most that a card gains, less what it exposes, plus what it leaves for the other card. */
function bestAnswer(table, total, hand) {
  const possible = sumsOf(table);
  let best = -Infinity;
  for (let rest = hand; rest; rest -= lowestCard(rest)) {
    const card = lowestCard(rest);
    const value = lowestValue(rest);
    const taken = (possible >> value) & 1 ? bestTake(table, value) : 0;
    const left = taken ? table - taken : table + card;
    const leftTotal = taken ? total - value : total + value;
    let score = taken ? worth(taken + card) + (left ? 0 : POINT) : -LAID_SHARE * worth(card);

    const sums = taken ? sumsOf(left) : (possible | ((possible | 1) << value)) & 0b11111111110;
    score -= EXPOSED_SHARE * worth(left) * nextHoldsAny(sums);
    if (0 < leftTotal && leftTotal <= 10) score -= POINT * outlook.nextHolds[leftTotal];
    const other = hand - card;
    if (other && (sums >> lowestValue(other)) & 1) {
      const equal = ofValue(left, lowestValue(other));
      score += LATER_SHARE * (worth(other + (equal && lowestCard(equal))) + LATER_WORTH);
    }
    best = Math.max(best, score);
  }
  return best / POINT;
}

return { writeTakes, describeExchange };
})();

modules["features/position.mjs"] = (() => {
// The block `position`: the position after a move, as the moving seat can know it.

const POINT = 100;
const FEATURES = {"table": 10, "table_diamonds": 10, "hand": 10, "hand_diamonds": 10, "unseen": 10, "unseen_diamonds": 10, "next_holds": 10, "gains": 10, "threats": 10, "replies": 10, "answers": 10, "move": 4, "layout": 3, "reply": 4, "follow_up": 3, "bait": 2, "exchange": 4, "margin": 1, "points": 5, "leads": 2, "sevens": 2, "sixes": 2, "ten_diamonds": 2, "last_capturer": 1, "stage": 4, "hand_size": 3, "place": 2, "options": 2, "match": 4, "near": 10, "others_hold": 20, "others_reply": 2, "third": 1};
const WIN_BY_TWO_HORIZON = 3;
const { countOf, hasDiamond, lowestCard, ofValue } = modules["game/kinds.mjs"];
const ROUND_ONLY = 0;
const { layOut } = modules["features/layout.mjs"];
const { sizeOf, totalOf } = modules["features/turn.mjs"];
const { diamondsIn, expectedBarmila, expectedLead, worth } = modules["features/estimates.mjs"];
const { holds, outlook } = modules["features/hands.mjs"];
const { describeExchange, writeTakes } = modules["features/replies.mjs"];

const { vector, starts, parts: row } = layOut(FEATURES);
const takes = new Int32Array(11);

const position = {
  vector,
  starts,
  describing(turn) {
    describeTurn(turn);
    return (candidate) => describeMove(turn, candidate);
  },
};

function describeMove(turn, { move, card, taken }) {
  const { view, atCut, inHands } = turn;
  const hand = atCut ? (move === "keep" ? card : 0) : turn.hand - card;
  const table = atCut ? card - hand : turn.table + (taken ? -taken : card);
  const isLastCard = inHands === 1 && view.deck_size === 0;
  const shkobba = taken && !table && (view.rules.last_card_shkobba || !isLastCard) ? 1 : 0;
  row.move[0] = atCut ? 0 : (taken ? worth(card + taken) : -worth(card)) / POINT;
  row.move[1] = taken ? 1 : 0;
  row.move[2] = shkobba;
  row.move[3] = worth(hand) / POINT;
  countValues(hand, row.hand, row.hand_diamonds);
  describeTable(view.rules.players, table, hand);
  describeRaces(turn, taken && card + taken, shkobba);
}

function countValues(cards, counts, diamonds) {
  for (let value = 1; value <= 10; value++) {
    counts[value - 1] = countOf(cards, value) / 2;
    diamonds[value - 1] = hasDiamond(cards, value);
  }
}

function describeTurn({ view, atCut, inHands, unseen, clues }) {
  const { players, last_card_shkobba } = view.rules;
  countValues(unseen, row.unseen, row.unseen_diamonds);
  for (let value = 1; value <= 10; value++) {
    row.next_holds[value - 1] = outlook.nextHolds[value];
    row.others_hold[value - 1] = players > 2 ? holds(2, outlook.weights[2][value]) : 0;
    row.others_hold[value + 9] = players > 2 ? holds(3, outlook.weights[3][value]) : 0;
  }
  row.stage[0] = view.deck_size / 32;
  row.stage[1] = Number(atCut);
  row.stage[2] = Number(view.deck_size === 3 * players);
  row.stage[3] = Number(view.deck_size === 0);
  for (let size = 1; size <= 3; size++) row.hand_size[size - 1] = Number(view.hand.length === size);
  const place = (view.seat - view.starter) & (players - 1);
  row.place[0] = Number(place === 0);
  row.place[1] = Number(place === players - 1);
  row.third[0] = Number(place === 2);
  const accountedFor = view.hand_sizes[(view.seat + 1) % players] + sizeOf(clues[1].played);
  row.options[0] = Number(last_card_shkobba);
  row.options[1] = Number(inHands > 0 && accountedFor < 3);
}

/** The mean of a seat's best gain: each value counts where the seat holds it and none better. */
function expectedReply(ahead) {
  let left = 0;
  for (let value = 1; value <= 10; value++) if (row.gains[value - 1] > 0) left |= 1 << value;
  let mean = 0;
  let better = 0;
  let heldBefore = 0;
  while (left) {
    let top = 0;
    let topGain = 0;
    for (let rest = left; rest; rest &= rest - 1) {
      const value = 31 - Math.clz32(rest & -rest);
      const gain = row.gains[value - 1] + outlook.cardWorth[value] / POINT;
      if (gain > topGain) {
        top = value;
        topGain = gain;
      }
    }
    left ^= 1 << top;
    better += outlook.weights[ahead][top];
    const held = holds(ahead, better);
    mean += topGain * (held - heldBefore);
    heldBefore = held;
  }
  return mean;
}

const canSweep = (hand, total) => 0 < total && total <= 10 && ofValue(hand, total) !== 0;

function describeTable(players, table, hand) {
  const total = totalOf(table);
  countValues(table, row.table, row.table_diamonds);
  row.layout[0] = Math.min(sizeOf(table), 12) / 4;
  row.layout[1] = Math.min(total, 40) / 20;
  row.layout[2] = table ? 0 : 1;
  writeTakes(table, 10, takes);
  describeExchange(table, total, hand, takes, row);

  let capturing = 0;
  let bestOwn = 0;
  let ownCaptures = 0;
  let baitLaid = 0;
  let baitTaken = 0;
  for (let value = 1; value <= 10; value++) {
    const gain = (worth(takes[value]) + (value === total ? POINT : 0)) / POINT;
    const weight = outlook.weights[1][value];
    const own = ofValue(hand, value);
    row.gains[value - 1] = gain;
    row.threats[value - 1] = gain * outlook.nextHolds[value];
    if (gain === 0) {
      if (canSweep(hand, total + value)) baitLaid += weight;
      continue;
    }
    capturing += weight;
    if (canSweep(hand, total - value)) baitTaken += weight;
    if (own) bestOwn = Math.max(bestOwn, gain + worth(lowestCard(own)) / POINT);
    ownCaptures += sizeOf(own);
  }

  row.reply[0] = expectedReply(1);
  row.reply[1] = holds(1, capturing);
  row.reply[2] = 0 < total && total <= 10 ? outlook.nextHolds[total] : 0;
  row.reply[3] = row.gains[7 - 1] > 0 ? outlook.nextHolds[7] : 0;
  row.follow_up[0] = bestOwn;
  row.follow_up[1] = ownCaptures;
  row.follow_up[2] = Number(canSweep(hand, total));
  row.bait[0] = holds(1, baitLaid);
  row.bait[1] = holds(1, baitTaken);
  row.others_reply[0] = players > 2 ? expectedReply(2) : 0;
  row.others_reply[1] = players > 2 ? expectedReply(3) : 0;
}

/** The target of a plain match that asks about as much of this round as the real match does. */
function targetTold({ rules, scores }) {
  if (rules.win_by === 1 || rules.target === ROUND_ONLY) return rules.target;
  return Math.max(rules.target, Math.min(scores[0], scores[1]) + WIN_BY_TWO_HORIZON);
}

function describeRaces({ view, piles }, won, shkobba) {
  const side = view.seat % 2;
  const own = piles[0] + won;
  const other = piles[1];
  const shkobbas = view.shkobbas[side] + shkobba - view.shkobbas[1 - side];
  row.points[0] = expectedLead(sizeOf(own), sizeOf(other), 40, 2.2);
  row.points[1] = expectedLead(diamondsIn(own), diamondsIn(other), 10, 1.1);
  row.points[2] = expectedBarmila(own, other);
  row.points[3] = hasDiamond(own, 7) - hasDiamond(other, 7);
  row.points[4] = shkobbas / 4;
  row.margin[0] = row.points[0] + row.points[1] + row.points[2] + row.points[3] + shkobbas;
  row.leads[0] = (sizeOf(own) - sizeOf(other)) / 10;
  row.leads[1] = (diamondsIn(own) - diamondsIn(other)) / 4;
  if (won || view.last_capturer === side) row.last_capturer[0] = 1;
  else row.last_capturer[0] = view.last_capturer === null ? 0 : -1;

  const target = targetTold(view);
  const forMatch = target === ROUND_ONLY ? 0 : 1;
  let lead = 0;
  for (let whose = 0; whose < 2; whose++) {
    const pile = whose ? other : own;
    row.sevens[whose] = countOf(pile, 7) / 2;
    row.sixes[whose] = countOf(pile, 6) / 2;
    const possible = view.rules.ten_diamonds_wins && !diamondsIn(whose ? own : other);
    row.ten_diamonds[whose] = possible ? (diamondsIn(pile) / 8) ** 2 : 0;
    const sure = view.shkobbas[side ^ whose] + (whose ? 0 : shkobba) + hasDiamond(pile, 7);
    const needed = Math.max(0, target - view.scores[side ^ whose]) - sure;
    lead += whose ? needed : -needed;
    row.match[2 + whose] = (forMatch * Math.max(0, 16 - needed)) / 16;
    for (let points = 0; points < 5; points++) {
      row.near[5 * whose + points] = needed <= points ? forMatch : 0;
    }
  }
  row.match[0] = forMatch;
  row.match[1] = (forMatch * Math.min(12, Math.max(-12, lead))) / 6;
}

return { position };
})();

modules["features/blocks.mjs"] = (() => {
// The features that one network reads: named blocks, side by side.
//
// A block has a `vector`, the column at which each of its features `starts`, and `describing(turn)`.
// That gives a function which fills the vector for one of the turn's candidates.

const { guessHands } = modules["features/hands.mjs"];
const { lookahead } = modules["features/lookahead.mjs"];
const { position } = modules["features/position.mjs"];

const BLOCKS = { lookahead, position };

/**
 * `describing(turn, reading)` gives a function from each of the turn's candidates to its features,
 * which the next call overwrites. The column `margin` is the critic's first guess.
 */
function featuresOf(names) {
  const blocks = names.map((name) => BLOCKS[name]);
  const starts = [0];
  for (const { vector } of blocks) starts.push(starts[starts.length - 1] + vector.length);
  const row = new Float64Array(starts.pop());
  return {
    margin: starts[blocks.indexOf(position)] + position.starts.margin,
    describing(turn, reading) {
      guessHands(turn, reading);
      const describers = blocks.map((block) => block.describing(turn));
      return (candidate) => {
        for (let index = 0; index < blocks.length; index++) {
          describers[index](candidate);
          row.set(blocks[index].vector, starts[index]);
        }
        return row;
      };
    },
  };
}

return { featuresOf };
})();

modules["network/perceptron.mjs"] = (() => {
// A multi-layer perceptron with ReLUs, from the text in weights.mjs.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BLOCK = 8;

/** A function from inputs to outputs. Its next call overwrites the result. */
function perceptron(stored) {
  const layers = stored.map(decode);
  return (inputs) => {
    let values = inputs;
    for (let index = 0; index < layers.length; index++) {
      values = apply(layers[index], values, index === 0 ? -Infinity : 0);
    }
    return values;
  };
}

/** A weight is twelve bits, as two digits in base 64, times its output's scale. */
function decode({ high, low, scales, biases }) {
  const numbers = new Uint8Array(128);
  for (let digit = 0; digit < 64; digit++) numbers[DIGITS.charCodeAt(digit)] = digit;
  const [outputs, inputs] = [biases.length, high.length / biases.length];
  const width = BLOCK * Math.ceil(outputs / BLOCK);
  const weights = new Float32Array((inputs + 1) * width); // By input, then by output. Biases last.
  for (let input = 0, index = 0; input < inputs; input++) {
    for (let output = 0; output < outputs; output++, index++) {
      const steps = 64 * numbers[high.charCodeAt(index)] + numbers[low.charCodeAt(index)] - 2048;
      weights[input * width + output] = steps * scales[output];
    }
  }
  weights.set(biases, inputs * width);
  const [rows, factors] = [new Int32Array(inputs + 1), new Float64Array(inputs + 1)];
  return { inputs, weights, rows, factors, sums: new Float64Array(width) };
}

/**
 * A layer's sums, over the values that are above `floor` and not zero. A floor of zero is the ReLU.
 * That leaves out most values. A block of sums then stays in registers, and `| 0` spares the
 * compiler its checks for overflow.
 */
function apply({ inputs, weights, rows, factors, sums }, values, floor) {
  const width = sums.length;
  let size = 0;
  for (let input = 0; input <= inputs; input++) {
    const value = input < inputs ? values[input] : 1;
    if (value > floor && value !== 0) {
      rows[size] = input * width;
      factors[size++] = value;
    }
  }
  for (let first = 0; first < width; first += BLOCK) {
    let a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
    for (let index = 0; index < size; index++) {
      const at = (rows[index] + first) | 0;
      const factor = factors[index];
      a += factor * weights[at];
      b += factor * weights[(at + 1) | 0];
      c += factor * weights[(at + 2) | 0];
      d += factor * weights[(at + 3) | 0];
      e += factor * weights[(at + 4) | 0];
      f += factor * weights[(at + 5) | 0];
      g += factor * weights[(at + 6) | 0];
      h += factor * weights[(at + 7) | 0];
    }
    sums[first] = a;
    sums[first + 1] = b;
    sums[first + 2] = c;
    sums[first + 3] = d;
    sums[first + 4] = e;
    sums[first + 5] = f;
    sums[first + 6] = g;
    sums[first + 7] = h;
  }
  return sums;
}

return { perceptron };
})();

modules["network/reading.mjs"] = (() => {
// A reading: a small network's correction of the fixed guess at the other seats' hands.

const MOST_LOG_FACTOR = 8.0;
const OBSERVATION = {"hand": 40, "table": 40, "own_pile": 40, "other_pile": 40, "unseen": 40, "cut_card": 40, "played": 30, "passed": 90, "hand_sizes": 4, "starter": 4, "turn": 4, "deck_size": 1, "at_cut": 1, "last_capturer": 2, "shkobbas": 2, "scores": 2, "target": 1, "rules": 4};
const SCORE_SCALE = 64;
const SHKOBBA_SCALE = 32;
const { NUMBERS } = modules["game/cards.mjs"];
const { countOf } = modules["game/kinds.mjs"];
const { layOut } = modules["features/layout.mjs"];

const { vector: observation, starts: at } = layOut(OBSERVATION);
const factors = new Float64Array(3 * 10);

/**
 * For each other seat, from the next one on, and each value: how much likelier than guessed the
 * seat is to hold it. The next call overwrites the result.
 */
function readHands(turn, reader) {
  const { view, inHands, clues } = turn;
  const hidden = view.deck_size > 0 || view.rules.players > 2;
  factors.fill(1);
  if (!reader || !hidden || inHands <= 1 || !clues.slice(1).some(({ played }) => played)) {
    return factors;
  }
  const logarithms = reader(observe(turn));
  for (let ahead = 1; ahead < clues.length; ahead++) {
    if (!clues[ahead].played) continue; // It has given nothing away.
    for (let index = 10 * ahead - 10; index < 10 * ahead; index++) {
      const logarithm = Math.min(MOST_LOG_FACTOR, Math.max(-MOST_LOG_FACTOR, logarithms[index]));
      factors[index] = Math.exp(logarithm);
    }
  }
  return factors;
}

/** The environments' observation, in the middle of a deal. */
function observe({ view, heldCut, clues }) {
  const { rules, seat, scores } = view;
  const side = seat % 2;
  observation.fill(0).fill(1, at.unseen, at.unseen + 40);
  mark(at.hand, view.hand);
  mark(at.table, view.table);
  mark(at.own_pile, view.piles[side]);
  mark(at.other_pile, view.piles[1 - side]);
  if (heldCut) mark(at.cut_card, [heldCut]);

  for (let ahead = 0; ahead < rules.players; ahead++) {
    observation[at.hand_sizes + ahead] = view.hand_sizes[(seat + ahead) % rules.players] / 3;
    if (ahead > 0) writeClue(clues[ahead], ahead - 1);
  }
  observation[at.starter + ((view.starter - seat) & (rules.players - 1))] = 1;
  observation[at.turn] = 1;
  observation[at.deck_size] = view.deck_size / 40;
  const beyond = Math.max(0, scores[0] - rules.target, scores[1] - rules.target);
  for (let whose = 0; whose < 2; whose++) {
    observation[at.last_capturer + whose] = Number(view.last_capturer === (side ^ whose));
    observation[at.shkobbas + whose] = view.shkobbas[side ^ whose] / SHKOBBA_SCALE;
    observation[at.scores + whose] = Math.max(0, scores[side ^ whose] - beyond) / SCORE_SCALE;
  }
  observation[at.target] = rules.target / SCORE_SCALE;
  observation[at.rules] = Number(rules.players === 4);
  observation[at.rules + 1] = Number(rules.last_card_shkobba);
  observation[at.rules + 2] = Number(rules.cut_shown);
  observation[at.rules + 3] = Number(rules.ten_diamonds_wins);
  return observation;
}

function mark(start, cards) {
  for (let index = 0; index < cards.length; index++) {
    const number = NUMBERS.get(cards[index]);
    observation[start + number] = 1;
    observation[at.unseen + number] = 0;
  }
}

function writeClue({ played, passed }, other) {
  for (let index = 0; index < 10; index++) {
    observation[at.played + 10 * other + index] = countOf(played, index + 1) / 3;
    for (let way = 0; way < 3; way++) {
      observation[at.passed + 30 * other + 10 * way + index] = (passed[way] >> (index + 1)) & 1;
    }
  }
}

return { readHands };
})();

modules["network/network.mjs"] = (() => {
// The network: one small function that scores each legal move on its own, from its features.

const PASSED_FACTORS = [0.15000000596046448, 0.6000000238418579, 0.10000000149011612];
const ROUND_ONLY = 0;
const { featuresOf } = modules["features/blocks.mjs"];
const { candidatesOf, turnOf } = modules["features/turn.mjs"];
const { perceptron } = modules["network/perceptron.mjs"];
const { readHands } = modules["network/reading.mjs"];

/**
 * Two functions of a view. `judge` gives its moves, each with a `logit`, a `probability` and a
 * `value`. `guess` gives a reading, times the fixed factors for what each seat passed up.
 */
function networkOf({ blocks, sees_match, body: bodyLayers, reader: readerLayers }) {
  const features = featuresOf(blocks);
  const body = perceptron(bodyLayers);
  const reader = readerLayers && perceptron(readerLayers);
  const told = (view) =>
    turnOf(sees_match ? view : { ...view, rules: { ...view.rules, target: ROUND_ONLY } });

  function judge(view) {
    const turn = told(view);
    const describe = features.describing(turn, readHands(turn, reader));
    const moves = candidatesOf(view).map((candidate) => {
      const row = describe(candidate);
      const scores = body(row);
      const value = scores[1] + row[features.margin];
      return { move: candidate.move, logit: scores[0], probability: 0, value };
    });
    return withProbabilities(moves);
  }

  function guess(view) {
    const turn = told(view);
    const factors = readHands(turn, reader).slice();
    for (let ahead = 1; ahead < view.rules.players; ahead++) {
      for (const [way, values] of turn.clues[ahead].passed.entries()) {
        for (let value = 1; value <= 10; value++) {
          if ((values >> value) & 1) factors[10 * ahead + value - 11] *= PASSED_FACTORS[way];
        }
      }
    }
    return factors;
  }

  return { judge, guess };
}

/** Fill in the moves' probabilities: the softmax of their logits. */
function withProbabilities(moves) {
  const top = moves.reduce((most, { logit }) => Math.max(most, logit), -Infinity);
  let total = 0;
  for (const move of moves) total += move.probability = Math.exp(move.logit - top);
  for (const move of moves) move.probability /= total;
  return moves;
}

return { networkOf, withProbabilities };
})();

modules["search/tree.mjs"] = (() => {
// The positions of a deal as every seat sees them, and what the network plays there with each hand.
//
// A seat cannot tell apart the worlds that differ only in cards hidden from it, so one opinion of
// the network serves them all.

const TEN_DIAMONDS = 23;
const { cardsOf, without } = modules["game/cards.mjs"];
const { movesOfDeal, playCard, roundResult } = modules["game/rules.mjs"];

/** A node has a `view` with no hand, and the `children` and `opinions` that have been asked for. */
const nodeOf = (view) => ({ view, children: new Map(), opinions: new Map() });

const rootOf = (view) => nodeOf({ ...view, hand: null });

/** The node after a move. */
function childOf(node, move) {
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
function finalValueAt(node, us, payoffs) {
  if (node.result === undefined) node.result = roundResult(positionOf(node.view));
  if (!node.result) return null;
  const { points, ten_diamonds } = node.result;
  const scored = (side) => (side === ten_diamonds ? TEN_DIAMONDS : points[side]);
  return payoffs[scored(us) * (TEN_DIAMONDS + 1) + scored(1 - us)];
}

/** What `think(view)` says of a node when the seat to move holds this hand, which is sorted. */
function opinionAt(node, hand, think) {
  const key = hand.join();
  if (!node.opinions.has(key)) node.opinions.set(key, think({ ...node.view, hand }));
  return node.opinions.get(key);
}

/** The known moves of this deal, the latest first, each with the node before it. */
function pastOf(root) {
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

return { rootOf, childOf, finalValueAt, opinionAt, pastOf };
})();

modules["search/beliefs.mjs"] = (() => {
// Beliefs: which hands a view allows the other seats, and how likely each is after the moves seen.

const DRAWS_A_WORLD = 8;
const SURPRISE = 0.05;
const { cardsOf, sorted, unseenIn, without } = modules["game/cards.mjs"];
const { kindOf, pack, unitOf } = modules["game/kinds.mjs"];
const { heldCutIn } = modules["features/turn.mjs"];
const { opinionAt, pastOf } = modules["search/tree.mjs"];
const { dealerOf } = modules["search/worlds.mjs"];

/**
 * Up to `size` distinct worlds, drawn uniformly. Each has the `hands` by seat, and as its `weight`
 * the number of draws that gave those but for plain suits.
 */
function drawnWorlds(view, size, random) {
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
function believerAt(root, judge) {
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

function areAlike(move, other) {
  const [cards, others] = [cardsOf(move), cardsOf(other)];
  return unitOf(cards[0]) === unitOf(others[0]) && pack(cards) === pack(others);
}

return { drawnWorlds, believerAt };
})();

modules["search/guided.mjs"] = (() => {
// What the searches share: they start from the network's policy, and leave it for a gain.

const { bestBy } = modules["game/choosing.mjs"];
const { withProbabilities } = modules["network/network.mjs"];

/** The likeliest move, and then those that the critic puts at most `within` points behind it. */
function closeCalls(moves, within) {
  const usual = bestBy("logit", moves);
  const isClose = (each) => each !== usual && usual.value - each.value <= (within ?? Infinity);
  return [usual, ...moves.filter(isClose)];
}

/**
 * The moves after a search, which `found` a `value` and a `gain` for some, the usual one first.
 * The others are never played, and stay as far from the usual move as the critic says.
 */
function searched(moves, found, anchor) {
  if (!found.length) return moves;
  const shift = found[0].value - found[0].move.value;
  return withProbabilities(
    moves.map((each) => {
      const known = found.find(({ move }) => move === each);
      const { value, gain } = known ?? { value: each.value + shift, gain: -Infinity };
      return { move: each.move, logit: each.logit + gain / anchor, value };
    }),
  );
}

return { closeCalls, searched };
})();

modules["search/reply.mjs"] = (() => {
// The levels' search in the fifth deal: the best reply to the network's policy, on exact values.
// It is the twin of Python's endgame/reply.py.

const LAST_DEAL = 6;
const LEAST_HAND = 0.02;
const LEAST_MOVE = 0.003;
const LEAST_REPLY = 0.3;
const FEW_CARDS = 3;
const MOST_ON_TABLE = 9;
const SOFTENING = 3.0;
const TIE_BREAK = 0.001;
const { candidatesOf } = modules["features/turn.mjs"];
const { cardsOf, sum, unseenIn, without } = modules["game/cards.mjs"];
const { withProbabilities } = modules["network/network.mjs"];
const { believerAt } = modules["search/beliefs.mjs"];
const { closeCalls, searched } = modules["search/guided.mjs"];
const { lastDealsFor } = modules["search/solver.mjs"];
const { childOf, finalValueAt, opinionAt, rootOf } = modules["search/tree.mjs"];
const { everyHand } = modules["search/worlds.mjs"];

const inEndgame = ({ rules, deck_size, hand_sizes }, { endgame }) =>
  rules.players === 2 && deck_size === LAST_DEAL && sum(hand_sizes) <= endgame;

/** The moves with their exact values, and all the probability on the best. */
function* bestReply(view, { moves, payoffs }, { bot, judge }) {
  const shareOf = (least) => least ** (bot.within ?? 1);
  const within = sum(view.hand_sizes) <= FEW_CARDS ? null : bot.within;
  const close = closeCalls(moves, within);
  const isLikely = ({ logit }) =>
    Math.exp((logit - close[0].logit) / SOFTENING) >= shareOf(LEAST_MOVE);
  const tried = within === null ? close : close.filter(isLikely);
  if (tried.length === 1 || view.table.length > MOST_ON_TABLE) return moves;

  const [root, us, lastDeal] = [rootOf(view), view.seat, lastDealsFor(view, payoffs)];
  const softened = (seen) =>
    withProbabilities(judge(seen).map(({ move, logit }) => ({ move, logit: logit / SOFTENING })));

  // These three give a sum over some `worlds`, each the other seat's `hand` with a `weight`.

  function* after(node, move, own, worlds) {
    const [child, card] = [childOf(node, move), [cardsOf(move)[0]]];
    const weight = sum(worlds.map((world) => world.weight));
    const final = finalValueAt(child, us, payoffs);
    if (final !== null) return weight * final;
    if (!sum(child.view.hand_sizes)) {
      yield;
      return weight * lastDeal(child.view);
    }
    if (child.view.seat !== us) return yield* theirTurn(child, without(own, card), worlds);
    const left = worlds.map(({ hand, weight }) => ({ hand: without(hand, card), weight }));
    return yield* bestOf(child, own, own, left, 1);
  }

  function* bestOf(node, hand, own, worlds, sign) {
    let best = -Infinity;
    for (const { move } of candidatesOf({ ...node.view, hand })) {
      best = Math.max(best, sign * (yield* after(node, move, own, worlds)));
    }
    return sign * best;
  }

  /** The other seat follows the policy, but with its last card takes what is best for it. */
  function* theirTurn(node, own, worlds) {
    const byMove = new Map();
    let total = 0;
    for (const world of worlds) {
      const { hand, weight } = world;
      if (hand.length === 1) {
        total += yield* bestOf(node, hand, own, [world], -1);
        continue;
      }
      const replies = opinionAt(node, hand, softened);
      const likely = nearTheTop(replies, "probability", shareOf(LEAST_REPLY));
      const scale = weight / sum(likely.map(({ probability }) => probability));
      for (const { move, probability } of likely) {
        byMove.set(move, [...(byMove.get(move) ?? []), { hand, weight: probability * scale }]);
      }
      yield;
    }
    for (const [move, group] of byMove) total += yield* after(node, move, own, group);
    return total;
  }

  const [likelihoodOf, weighed] = [believerAt(root, softened), []];
  for (const { hand, ways } of everyHand(unseenIn(view), view.hand_sizes[1 - us])) {
    const likelihood = likelihoodOf(us ? [hand, view.hand] : [view.hand, hand]);
    weighed.push({ hand, likelihood, weight: ways * likelihood });
    yield;
  }
  const worlds = nearTheTop(weighed, "likelihood", shareOf(LEAST_HAND));
  const [weight, found] = [sum(worlds.map((world) => world.weight)), []];
  for (const each of tried) {
    const value = (yield* after(root, each.move, view.hand, worlds)) / weight;
    found.push({ move: each, value, gain: value - (found[0]?.value ?? value) });
  }
  return searched(moves, found, TIE_BREAK);
}

function nearTheTop(items, key, share) {
  const top = Math.max(...items.map((item) => item[key]));
  return items.filter((item) => item[key] >= share * top);
}

return { inEndgame, bestReply };
})();

modules["search/playouts.mjs"] = (() => {
// Playing a world to the end of its deal, each seat making the network's move for what it knows.
//
// The critic values a deal's last move, after which all that is known is public. So the cards of
// the next deal add no luck to the result.

const { cardsOf, sum } = modules["game/cards.mjs"];
const { bestBy } = modules["game/choosing.mjs"];
const { candidatesOf } = modules["features/turn.mjs"];
const { childOf, finalValueAt, opinionAt } = modules["search/tree.mjs"];

/** After so many replies the tree is dropped, which holds it to about ten megabytes. */
const MOST_REPLIES = 8000;

const endsDeal = (view) => view.deck_size > 0 && sum(view.hand_sizes) === 1;

/** A function from the hands, and a move with its critic's value, to the root side's payoff. */
function playoutsFrom(root, judge, payoffs) {
  const us = root.view.seat % 2;
  let replies = 0;

  function reply(view) {
    if (++replies % MOST_REPLIES === 0) root.children.clear();
    const legal = endsDeal(view) ? [] : candidatesOf(view);
    const { move, value } = legal.length === 1 ? legal[0] : bestBy("logit", judge(view));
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
    }
    return node.view.seat % 2 === us ? value : -value;
  };
}

return { playoutsFrom };
})();

modules["search/rollouts.mjs"] = (() => {
// Rollouts, the search of `expert`: the network plays each move out in the same believed worlds.
// It is the twin of Python's search/rollouts.py and race.py.

const GUESSED_A_WORLD = 8;
const CLEARLY = 2.0;
const UNSEEN_SQUARES = 0.5;
const CRITIC_WORLDS = 32;
const DOUBT = 0.06;
const FIRST_WORLDS = 16;
const WEIGHED_A_WORLD = 2;
const { sum } = modules["game/cards.mjs"];
const { pack } = modules["game/kinds.mjs"];
const { believerAt, drawnWorlds } = modules["search/beliefs.mjs"];
const { closeCalls, searched } = modules["search/guided.mjs"];
const { playoutsFrom } = modules["search/playouts.mjs"];
const { rootOf } = modules["search/tree.mjs"];
const { chanceBy, thinned } = modules["search/worlds.mjs"];

const WORLDS_AT_ONCE = 4096;

/** The moves with the values that playouts find, and with probabilities that lean to those. */
function* rollOut(view, { moves, payoffs }, tools) {
  const { bot, judge, guess, random, worlds, deadline } = tools;
  const factors = bot.guesses && view.rules.players === 4 && guess(view);
  const root = rootOf(view);
  const playOut = playoutsFrom(root, judge, payoffs);
  const [likelihoodOf, weighedAWorld] = factors
    ? [(hands) => chanceBy(factors, hands.map(pack), view.seat), GUESSED_A_WORLD]
    : [believerAt(root, judge), WEIGHED_A_WORLD];
  const [usual, ...rivals] = closeCalls(moves, bot.within).map(runnerOf);
  const needed = ({ move }) => bot.anchor * (usual.move.logit - move.logit);
  const hasHope = (rival) => gainOf(rival) + CLEARLY * errorOf(rival) > needed(rival);

  let [racing, late] = [rivals, false];
  for (const portion of growing(worlds)) {
    if (!racing.length || late) break;
    const drawn = [];
    for (const { hands, weight } of drawnWorlds(view, weighedAWorld * portion, random)) {
      drawn.push({ hands, weight: weight * likelihoodOf(hands) });
      if ((late = (yield) >= deadline)) break;
    }
    const played = drawn.length > portion ? thinned(drawn, portion, random) : drawn;
    const scale = (late ? 1 : portion) / sum(played.map(({ weight }) => weight));
    for (const { hands, weight } of played) {
      const base = playOut(hands, usual.move);
      for (const runner of [usual, ...racing]) {
        const value = runner === usual ? base : playOut(hands, runner.move);
        add(runner, weight * scale, value, value - base);
        late = (yield) >= deadline;
      }
      if (late) break;
    }
    if (bot.within !== null) racing = racing.filter(hasHope);
  }

  // The values are held near the critic's where a move was dropped after a few worlds.
  const trustIn = ({ count }) => count / (count + (bot.within === null ? 0 : CRITIC_WORLDS));
  const shift = trustIn(usual) * (usual.total / usual.count - usual.move.value);
  const surpriseOf = (runner) => gainOf(runner) - (runner.move.value - usual.move.value);
  const found = [usual, ...rivals].filter(({ count }) => count).map((runner) => ({
    move: runner.move,
    value: runner.move.value + shift + trustIn(runner) * surpriseOf(runner),
    gain: gainOf(runner) / (1 + (errorOf(runner) / DOUBT) ** 2),
  }));
  return searched(moves, found, bot.anchor);
}

/** Portions of a budget: each is three times all those before it, or else the rest. */
function* growing(worlds) {
  for (let done = 0, portion = FIRST_WORLDS; done < worlds; portion = 3 * done) {
    portion = Math.min(WORLDS_AT_ONCE, worlds - done < 2 * portion ? worlds - done : portion);
    yield portion;
    done += portion;
  }
}

// A runner is a move with its weighted sums: of worlds, of values, and of gains over the usual move.

const runnerOf = (move) => ({ move, count: 0, total: 0, gains: 0, squares: 0 });
const gainOf = ({ gains, count }) => gains / count;
const errorOf = ({ gains, squares, count }) =>
  Math.sqrt(squares - (gains * gains) / count + UNSEEN_SQUARES) / count;

function add(runner, weight, value, gain) {
  runner.count += weight;
  runner.total += weight * value;
  runner.gains += weight * gain;
  runner.squares += weight * gain * gain;
}

return { rollOut };
})();

modules["play/odds.mjs"] = (() => {
// The chance of winning a match from each score, and from that, what the end of a round is worth.

const { GOALS } = modules["export:settings"];
const MARGIN_SHARE = 0.01;
const MIN_POINT_VALUE = 0.02;
const ROUND_ONLY = 0;
const TEN_DIAMONDS = 23;
const { winnerAt } = modules["game/rules.mjs"];

const OVERTIME_ROUNDS = 60;
const SETTLED = 1e-7;

const SIZE = TEN_DIAMONDS + 1;
const pointsAt = (place) => (place === TEN_DIAMONDS ? 10 : place);
const tableOf = (entry) => {
  const table = new Float32Array(SIZE * SIZE);
  for (let own = 0; own < SIZE; own++) {
    for (let other = 0; other < SIZE; other++) table[own * SIZE + other] = entry(own, other);
  }
  return table;
};
const MARGINS = tableOf((own, other) => pointsAt(own) - pointsAt(other));

/**
 * A function from a view to its `payoffs` and `odds`, as player.mjs describes them. `outcomes`
 * counts a network's rounds, by the starting side's points and the other's.
 */
function stakesOf({ outcomes }) {
  const byLead = [];
  let latest = {}; // The stakes stay the same for a whole round.
  return ({ rules, scores, starter, seat }) => {
    if (rules.target === ROUND_ONLY) return { payoffs: MARGINS, odds: [0.5, 0] };
    const first = starter % 2;
    const starts = seat % 2 === first;
    const needs = lowered(rules.target - scores[first], rules.target - scores[1 - first]);
    const { at, after } = (byLead[rules.win_by] ??= matchOdds(outcomes, rules.win_by));
    const now = at(...needs);
    if (latest.now === now && latest.starts === starts) return latest.stakes;

    const gain = (own, other) => (after(needs, own, other) - now.chance) / now.pointValue;
    const payoff = (own, other) =>
      (starts ? gain(own, other) : -gain(other, own)) + MARGIN_SHARE * MARGINS[own * SIZE + other];
    const payoffs = GOALS[rules.players] === "match" ? tableOf(payoff) : MARGINS;
    const odds = [starts ? now.chance : 1 - now.chance, now.pointValue];
    latest = { now, starts, stakes: { payoffs, odds } };
    return latest.stakes;
  };
}

/** Past the target only the lead matters, so both scores are lowered until one is short of it. */
function lowered(own, other) {
  const shift = Math.max(0, 1 - Math.min(own, other));
  return [own + shift, other + shift];
}

/** The starting side's chances, by the points that it needs and those that the other needs. */
function matchOdds(outcomes, winBy) {
  const rounds = roundsIn(outcomes);
  const mean = (of) => rounds.reduce((total, round) => total + round.share * of(round), 0);
  const marginSquare = mean(({ own, other }) => MARGINS[own * SIZE + other] ** 2);
  const known = new Map();
  const ahead = new Float64Array(128 * 128).fill(NaN); // By both scores less the target, from -64.

  function after(needs, own, other) {
    if (own === TEN_DIAMONDS || other === TEN_DIAMONDS) return Number(own === TEN_DIAMONDS);
    const first = own - needs[0];
    const second = other - needs[1];
    const place = 128 * (first + 64) + second + 64;
    if (Number.isNaN(ahead[place])) ahead[place] = chanceAt(first, second);
    return ahead[place];
  }

  function chanceAt(first, second) {
    const winner = winnerAt([first, second], 0, winBy);
    if (winner !== null) return 1 - winner;
    return 1 - at(...lowered(-second, -first)).chance; // The other side starts the next round.
  }

  function work(needs) {
    let chance = 0;
    let square = 0;
    for (let index = 0; index < rounds.length; index++) {
      const { own, other, share } = rounds[index];
      const then = after(needs, own, other);
      chance += share * then;
      square += share * then * then;
    }
    const swing = Math.sqrt(Math.max(0, square - chance * chance) / marginSquare);
    return { chance, pointValue: Math.max(MIN_POINT_VALUE, swing) };
  }

  function at(own, other) {
    if (!known.has(64 * own + other)) known.set(64 * own + other, work([own, other]));
    return known.get(64 * own + other);
  }

  // The last scores of a match can recur, so they are iterated until they settle.
  const lastScores = [[1, 1], [1, 2], [2, 1]];
  for (const [own, other] of lastScores) known.set(64 * own + other, { chance: 0.5 });
  for (let round = 0, change = 1; round < OVERTIME_ROUNDS && change > SETTLED; round++) {
    change = 0;
    for (const [own, other] of lastScores) {
      const better = work([own, other]);
      change += Math.abs(better.chance - at(own, other).chance);
      known.set(64 * own + other, better);
    }
    ahead.fill(NaN);
  }
  return { at, after };
}

/** The ends of a round that have been seen, each with its share. Before any, a rough guess. */
function roundsIn(outcomes) {
  const rounds = outcomes.flatMap((counts, own) =>
    counts.map((count, other) => {
      const guess = own * other === 0 && own + other <= 4 ? 1e-3 : 0;
      return { own, other, share: own + other ? count + guess : 0 };
    }),
  );
  const all = rounds.reduce((total, { share }) => total + share, 0);
  return rounds.filter(({ share }) => share).map((each) => ({ ...each, share: each.share / all }));
}

return { stakesOf };
})();

modules["play/weighing.mjs"] = (() => {
// createBot's player: it weighs a view with the export's networks, and perhaps with a search.

const { networkOf } = modules["network/network.mjs"];
const { bestReply, inEndgame } = modules["search/reply.mjs"];
const { rollOut } = modules["search/rollouts.mjs"];
const { isSolved } = modules["search/solver.mjs"];
const { NETWORKS } = modules["export:weights"];
const { stakesOf } = modules["play/odds.mjs"];
const { weighSensibly } = modules["play/sensible.mjs"];

/** A network is decoded when it is first needed, and all bots share it. */
const decoded = new Map();

const networkFor = ({ rules }) => decoded.get(NETWORKS[rules.players]);

function* network(view) {
  if (!networkFor(view)) {
    const stored = NETWORKS[view.rules.players];
    decoded.set(stored, { ...networkOf(stored), stakes: stakesOf(stored) });
    yield; // Each part of a first move is slow, so the page gets to draw between them.
    networkFor(view).stakes(view);
    yield;
  }
  const { judge, stakes } = networkFor(view);
  return { moves: judge(view), ...stakes(view) };
}

/** A player for one move, as player.mjs describes them. Its time starts now. */
function playerFor({ bot, budget, random }) {
  const deadline = Date.now() + budget.milliseconds;

  function* search(view) {
    const [weighed, { judge, guess }] = [yield* network(view), networkFor(view)];
    const tools = { bot, judge, guess, random, worlds: budget.worlds, deadline };
    const moves = yield* (inEndgame(view, bot) ? bestReply : rollOut)(view, weighed, tools);
    return { ...weighed, moves };
  }

  function* weigh(view) {
    // At the cut the worlds differ in the whole deck, which takes more of them than a move affords.
    const searches = inEndgame(view, bot) || (bot.search !== "none" && view.deck_size < 40);
    const agent = searches ? search : network;
    const weighed = isSolved(view)
      ? { ...(yield* network(view)), factors: networkFor(view).guess(view) }
      : yield* (bot.sensible ? weighSensibly(view, network, agent) : agent(view));
    return { ...weighed, moves: weighed.moves.map(({ logit, ...shown }) => shown) };
  }

  return { bot, weigh, random };
}

return { playerFor };
})();

modules["play/styles.mjs"] = (() => {
// How createBot plays: from a caller's options to a style, and from a style to a move.
//
// A style has a `bot`, which is a level's settings as Python's `Bot` names them, the `budget` of a
// search, and `random`.

const { BOTS } = modules["export:settings"];
const { NETWORKS } = modules["export:weights"];
const { isObject, shown } = modules["game/fields.mjs"];
const { budgetOf } = modules["search/budget.mjs"];
const { botOf } = modules["play/dial.mjs"];
const { assessView, chooseMove } = modules["play/player.mjs"];
const { explained } = modules["play/reasons.mjs"];
const { playerFor } = modules["play/weighing.mjs"];

const OPTION_NAMES = ["level", "strength", "worlds", "milliseconds", "random"];

function requireNetworks() {
  if (NETWORKS) return;
  throw new Error(
    "This export is of a model that only policy.onnx can run, so it needs loadBot and an ONNX " +
      'runtime: import { loadBot } from "./bot.mjs". README.md shows how.',
  );
}

/** The style that these options ask for. What they leave out is as in `usual`. */
function styleOf(options, usual = { bot: BOTS.hard, random: Math.random }) {
  if (!isObject(options)) {
    throw new TypeError(`Options must be an object like { level: "easy" }, not ${shown(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`Unknown option ${shown(unknown)}. There are: ${OPTION_NAMES.join(", ")}.`);
  }
  const { random = usual.random } = options;
  if (typeof random !== "function") {
    throw new TypeError(`"random" must be a function like Math.random, not ${shown(random)}.`);
  }
  return { bot: botOf(options, usual.bot), budget: budgetOf(options, usual.budget), random };
}

/** A generator of the move for a checked view. */
const choosing = (view, style) => chooseMove(view, playerFor(style));

/** A generator of its assessment. The dial does not weaken that. */
function* assessing(view, style) {
  return explained(view, yield* assessView(view, playerFor(style)));
}

return { requireNetworks, styleOf, choosing, assessing };
})();

modules["index.mjs"] = (() => {
// The bot that needs no runtime: plain JavaScript, with the weights inside.
// index.d.mts describes the exports.

const { BOTS } = modules["export:settings"];
const { NETWORKS } = modules["export:weights"];
const { CARDS, cardsOf } = modules["game/cards.mjs"];
const { ViewError } = modules["game/fields.mjs"];
const { legalMoves, playCard, roundResult, winnerAt } = modules["game/rules.mjs"];
const { readView } = modules["game/view.mjs"];
const { STRENGTHS } = modules["play/dial.mjs"];
const { REASONS } = modules["play/reasons.mjs"];
const { runInSlices } = modules["play/steps.mjs"];
const { assessing, choosing, requireNetworks, styleOf } = modules["play/styles.mjs"];


const LEVELS = Object.freeze(NETWORKS ? Object.keys(BOTS) : []);

function createBot(options = {}) {
  requireNetworks();
  const usual = styleOf(options);
  return {
    async choose(view, asked = {}) {
      const style = styleOf(asked, usual);
      return runInSlices(choosing(readView(view), style));
    },
    async assess(view, asked = {}) {
      const style = styleOf(asked, { ...usual, bot: BOTS.hard });
      return runInSlices(assessing(readView(view), style));
    },
  };
}

return { LEVELS, createBot, CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt, REASONS, STRENGTHS };
})();

return modules["index.mjs"];
})();
