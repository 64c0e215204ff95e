// Part of a Shkobba bot, written by `shkobba export`.

import { OPTIONS } from "./settings.mjs";

// ---- cards.mjs ----------------------------------------------------------------------------------

// Cards and moves as text: "7d", "7d:3s+4h".

/** The 40 cards, in the order that gives them their numbers in policy.onnx. */
export const CARDS = Object.freeze(
  Array.from({ length: 40 }, (_, number) => `${(number >> 2) + 1}${"dhsc"[number & 3]}`),
);

export const NUMBERS = new Map(CARDS.map((card, number) => [card, number]));
export const CUT_MOVES = ["keep", "throw"];

export const valueOf = (card) => (NUMBERS.get(card) >> 2) + 1;
export const isDiamond = (card) => card.endsWith("d");
export const sorted = (cards) => [...cards].sort((a, b) => NUMBERS.get(a) - NUMBERS.get(b));
export const without = (cards, others) => cards.filter((card) => !others.includes(card));
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const unseenIn = (view) => without(CARDS, view.hand.concat(view.table, ...view.piles));
export const moveOf = (card, taken) => (taken.length ? `${card}:${taken.join("+")}` : card);
export const cardsOf = (move) => move.split(/[:+]/);

// ---- fields.mjs ---------------------------------------------------------------------------------

// Readers of plain data. Each returns a checked value, or throws an error that names the cause.

/** It is written without `class`, which older versions of Hermes lack. */
export function ViewError(message) {
  return Reflect.construct(Error, [message], new.target);
}
Object.setPrototypeOf(ViewError.prototype, Error.prototype);
ViewError.prototype.name = "ViewError";

export function refuse(reason) {
  throw new ViewError(reason);
}

export function shown(value) {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** With a `fallback`, the field may be missing or null. */
export function field(data, key, read, fallback) {
  if (data[key] == null && fallback !== undefined) return fallback;
  if (data[key] === undefined) refuse(`"${key}" is missing.`);
  try {
    return read(data[key]);
  } catch (error) {
    throw error instanceof ViewError ? new ViewError(`"${key}": ${error.message}`) : error;
  }
}

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const whole = (least, most) => (value) => {
  if (Number.isInteger(value) && least <= value && value <= most) return value;
  refuse(`expected a whole number from ${least} to ${most}, not ${shown(value)}.`);
};

export const oneOf = (choices) => (value) => {
  if (choices.includes(value)) return value;
  refuse(`expected ${choices.map(shown).join(" or ")}, not ${shown(value)}.`);
};

export function list(read, least, most = least) {
  return (value) => {
    if (!Array.isArray(value)) refuse(`expected a list, not ${shown(value)}.`);
    if (value.length < least || value.length > most) {
      refuse(`expected ${least === most ? "" : "at most "}${most} entries, not ${value.length}.`);
    }
    return Array.from(value, (item) => read(item));
  };
}

// ---- rules.mjs ----------------------------------------------------------------------------------

// The rules: legal moves, playing a card, and scoring. They trust their input.

const SIDES = [0, 1];
export const ROUND_MOVES = 36;
export const MAX_SHKOBBAS = 18;

export const hasTenDiamonds = (pile) => pile.filter(isDiamond).length === 10;

export function legalMoves(hand, table) {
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

export function playCard(position, move) {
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
export function movesOfDeal({ rules, moves, hand_sizes }) {
  const made = 3 * rules.players - sum(hand_sizes);
  return moves.slice(Math.max(0, moves.length - made));
}

// A tally is five counts of some cards in one integer, six bits each. The first is of them all.
export const [DIAMONDS, HAYYA, SEVENS, SIXES] = [6, 12, 18, 24];
export const countIn = (counts, place) => (counts >> place) & 63;

export function tally(cards) {
  const counts = (card) =>
    1 +
    (isDiamond(card) << DIAMONDS) +
    ((card === "7d") << HAYYA) +
    ((valueOf(card) === 7) << SEVENS) +
    ((valueOf(card) === 6) << SIXES);
  return sum(cards.map(counts));
}

/** How far one pile's tally leads another's for karta, dinari, hayya and barmila. */
export function leadsOf(first, second) {
  const lead = (place) => countIn(first, place) - countIn(second, place);
  return [lead(0), lead(DIAMONDS), lead(HAYYA), lead(SEVENS) || lead(SIXES)];
}

export function roundResult(position) {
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

export function winnerAt([first, second], target, winBy = 1) {
  const decided = Math.max(first, second) >= target && Math.abs(first - second) >= winBy;
  return decided ? Number(second > first) : null;
}

// ---- consistency.mjs ----------------------------------------------------------------------------

// Whether the fields of a view fit together, as those of a real game do.

export function checkView(view) {
  for (const check of [checkCards, checkTurn, checkMoves, checkCut]) check(view);
}

export const movesMade = (view) =>
  view.deck_size === 40 ? 0 : ROUND_MOVES - view.deck_size - sum(view.hand_sizes);

/** The seat that makes this card move of the round, counting from 0. */
export const mover = (view, number) => (view.starter + number) % view.rules.players;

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

function checkTurn(view) {
  const { rules, scores, seat, turn, hand_sizes, deck_size } = view;
  const outright = rules.ten_diamonds_wins ? view.piles.findIndex(hasTenDiamonds) : -1;
  const onPoints = winnerAt(scores, rules.target, rules.win_by);
  const winner = view.winner ?? (outright >= 0 ? outright : onPoints);
  if (winner !== null) refuse(`there is no move to choose: side ${winner} has won the match.`);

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
  if (seat !== turn) refuse(`this is the view of seat ${seat}, but it is seat ${turn}'s turn.`);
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

// ---- view.mjs -----------------------------------------------------------------------------------

// Reading a view, as an app sends it or a person types it.

/** A checked copy of a view, with its cards and moves in their plain text form. */
export function readView(data) {
  if (!isObject(data)) refuse(`a view must be an object, not ${shown(data)}.`);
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

function readRules(data) {
  if (!isObject(data)) refuse(`expected an object, not ${shown(data)}.`);
  const names = Object.keys(OPTIONS);
  const [unknown] = without(Object.keys(data), names);
  if (unknown !== undefined)
    refuse(`unknown rule ${shown(unknown)}. There are: ${names.join(", ")}.`);
  function read(name) {
    const { default: usual, values, range } = OPTIONS[name];
    if (data[name] === undefined) return usual;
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

// ---- choosing.mjs -------------------------------------------------------------------------------

// Choosing among moves.

/** The first of the best, so ties go to the lowest card. */
export const bestBy = (key, moves) => moves.reduce((best, move) => (move[key] > best[key] ? move : best));
export const pick = (items, random) => items[Math.floor(random() * items.length)];

// ---- kinds.mjs ----------------------------------------------------------------------------------

// Sets of cards as integers, for the code that meets too many of them for text.
//
// Hearts, spades and clubs score alike, so there are 20 kinds of card, and a set packs into 30
// bits: for each value, one for the diamond and two that count the others. Sets then join by + and
// part by -.

const UNITS = new Map(
  CARDS.map((card) => [card, (isDiamond(card) ? 1 : 2) << (3 * (valueOf(card) - 1))]),
);

/** The set of one card. */
export const unitOf = (card) => UNITS.get(card);

export function pack(cards) {
  let set = 0;
  for (let index = 0; index < cards.length; index++) set += UNITS.get(cards[index]);
  return set;
}

export const ALL_CARDS = pack(CARDS);
export const SEVEN_OF_DIAMONDS = unitOf("7d");

/** The cards of a set that have this value, from 1 to 10. */
export const ofValue = (set, value) => set & (7 << (3 * value - 3));

export function countOf(set, value) {
  const bits = (set >> (3 * value - 3)) & 7;
  return (bits >> 1) + (bits & 1);
}

export const hasDiamond = (set, value) => (set >> (3 * value - 3)) & 1;

/** The bits of a set that count the cards of this one's kind. */
export const kindOf = (card) => (isDiamond(card) ? 1 : 3) * unitOf(card);

const lowestBit = (set) => 31 - Math.clz32(set & -set);

export const lowestValue = (set) => ((lowestBit(set) / 3) | 0) + 1;

/** The lowest card of a set that is not empty. A diamond is below the other suits. */
export function lowestCard(set) {
  const bit = lowestBit(set);
  return 1 << (bit % 3 === 2 ? bit - 1 : bit);
}

/** A function that adds up a whole number for each card of a set, in three look-ups. */
export function summing(numberOf) {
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
export function sumsOf(table) {
  let sums = 1;
  for (let rest = table; rest; rest -= lowestCard(rest)) sums |= sums << lowestValue(rest);
  return sums & 0b11111111110;
}

// ---- payoffs.mjs --------------------------------------------------------------------------------

// What the end of a round is worth to the side to move. A payoff table has 24 rows for that side's
// points, each with 24 entries for the other's.

/** The place of ten diamonds in a payoff table, after the most points that a side can score. */
export const TEN_DIAMONDS = 23;

/** In place of a view's target: the round is played for its margin, whatever the match score. */
export const ROUND_ONLY = 0;

/** A trace of the margin in a match's payoffs, so that points still count where it is decided. */
export const MARGIN_SHARE = 0.01;
