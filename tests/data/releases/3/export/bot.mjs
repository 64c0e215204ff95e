// A Shkobba bot, written by `shkobba export`.

export const { LEVELS, loadBot, CARDS, cardsOf, legalMoves, playCard, roundResult, STRENGTHS, ViewError, winnerAt } = (() => {
"use strict";
const modules = {};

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

modules["export:settings"] = {"BOTS": {"easy": {"goal": null, "solver": true, "solver_worlds": 64, "guesses": true, "endgame": 0, "sensible": true, "search": "none", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.02, "within": null, "sample": false, "temperature": null, "strength": 40, "history": true}, "medium": {"goal": null, "solver": true, "solver_worlds": 64, "guesses": true, "endgame": 0, "sensible": true, "search": "none", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.02, "within": null, "sample": false, "temperature": null, "strength": 70, "history": true}, "hard": {"goal": null, "solver": true, "solver_worlds": 64, "guesses": true, "endgame": 0, "sensible": true, "search": "none", "simulations": null, "worlds": null, "milliseconds": null, "anchor": 0.02, "within": null, "sample": false, "temperature": null, "strength": 100, "history": true}}, "GOALS": {"2": "match", "4": "match"}, "READS_HISTORY": false, "OPTIONS": {"players": {"default": 2, "values": [2, 4]}, "target": {"default": 11, "range": [1, 51]}, "last_card_shkobba": {"default": true, "values": [true, false]}, "cut_shown": {"default": true, "values": [true, false]}, "ten_diamonds_wins": {"default": true, "values": [true, false]}, "win_by": {"default": 1, "standard": 1, "values": [1, 2]}, "cut": {"default": true, "standard": true, "values": [true, false]}, "queen_is_eight": {"default": false, "standard": false, "values": [true, false]}}};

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

modules["bot.mjs"] = (() => {
// The bot that runs policy.onnx on an ONNX runtime. bot.d.mts describes the exports.

const { CARDS, cardsOf, CUT_MOVES, moveOf, NUMBERS } = modules["game/cards.mjs"];
const { ViewError } = modules["game/fields.mjs"];
const { legalMoves, playCard, ROUND_MOVES, roundResult, winnerAt } = modules["game/rules.mjs"];
const { readView } = modules["game/view.mjs"];
const { botOf, STRENGTHS } = modules["play/dial.mjs"];
const { assessView, chooseMove } = modules["play/player.mjs"];
const { runInSlices } = modules["play/steps.mjs"];
const { BOTS, READS_HISTORY } = modules["export:settings"];


const LEVELS = Object.freeze(Object.keys(BOTS));

async function loadBot(ort, model, { random = Math.random, ...options } = {}) {
  const usual = botOf(options);
  const session = await ort.InferenceSession.create(locate(model));
  if (!session.outputNames.includes("legal_probability")) {
    await session.release();
    throw new Error("This model is not a policy.onnx that `shkobba export` wrote.");
  }

  let queue = Promise.resolve(); // Some runtimes take only one run at a time.
  function* weigh(view) {
    const outputs = queue.then(() => session.run(inputsOf(ort, view)));
    queue = outputs.catch(() => {});
    return outputsOf(yield outputs);
  }

  const player = { bot: BOTS.hard, weigh, random };
  const assess = async (view) => runInSlices(assessView(readView(view), player));
  async function choose(view, asked = {}) {
    const bot = botOf(asked, usual);
    return runInSlices(chooseMove(readView(view), { ...player, bot }));
  }

  await assess(OPENING); // The first run is the slow one.
  return { choose, assess, release: () => queue.then(() => session.release()) };
}

/** Runtimes take a URL only as text, and in Node they take a file only by its path. */
function locate(model) {
  const source = model instanceof URL ? model.href : model;
  const { versions, platform } = globalThis.process ?? {};
  if (!versions?.node || typeof source !== "string" || !/^file:/i.test(source)) return source;
  const { host, pathname } = new URL(source);
  const path = decodeURIComponent(pathname);
  if (platform !== "win32") return path;
  return host ? `//${host}${path}` : path.slice(1); // A share, or else a path like /C:/app.
}

const OPENING = {
  scores: [0, 0],
  shkobbas: [0, 0],
  starter: 0,
  turn: 0,
  seat: 0,
  cut: { card: "7d", choice: null },
  hand: [],
  table: [],
  piles: [[], []],
  last_capturer: null,
  hand_sizes: [0, 0],
  deck_size: 40,
};

function inputsOf(ort, view) {
  const tensor = (values, ...shape) =>
    new ort.Tensor("int32", Int32Array.from(values), [1, ...shape]);
  const set = (cards) => CARDS.map((card) => cards.includes(card));
  const numberOf = (card) => NUMBERS.get(card) ?? -1;
  // Most models are told only of this deal's moves. The empty one is padding.
  const wanted = READS_HISTORY ? ROUND_MOVES : 3 * view.rules.players - 1;
  const moves = ["", ...view.moves].slice(-wanted).map(cardsOf);
  const rules = Object.values(view.rules);
  const played = moves.map(([card]) => numberOf(card));
  const taken = moves.flatMap((cards) => set(cards.slice(1)));
  return {
    rules: tensor(rules, rules.length),
    scores: tensor(view.scores, 2),
    shkobbas: tensor(view.shkobbas, 2),
    starter: tensor([view.starter]),
    turn: tensor([view.turn]),
    last_capturer: tensor([view.last_capturer ?? -1]),
    cut_card: tensor([numberOf(view.cut?.card)]),
    hand: tensor(set(view.hand), 40),
    table: tensor(set(view.table), 40),
    piles: tensor(view.piles.flatMap(set), 2, 40),
    moves_card: tensor(played, moves.length),
    moves_taken: tensor(taken, moves.length, 40),
  };
}

function outputsOf(outputs) {
  const { legal_card, legal_taken, legal_probability, legal_value, payoffs, odds } = outputs;
  const moves = Array.from(legal_card.data, (card, row) => {
    const taken = CARDS.filter((_, number) => legal_taken.data[40 * row + number]);
    return {
      move: CUT_MOVES[card - 40] ?? moveOf(CARDS[card], taken),
      probability: legal_probability.data[row],
      value: legal_value.data[row],
    };
  });
  return { moves, payoffs: payoffs.data, odds: odds.data, factors: outputs.hand_factors.data };
}

return { LEVELS, loadBot, CARDS, cardsOf, legalMoves, playCard, roundResult, STRENGTHS, ViewError, winnerAt };
})();

return modules["bot.mjs"];
})();
