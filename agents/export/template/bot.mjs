// A Shkobba bot, written by `shkobba export`.
//
// policy.onnx lists the legal moves and weighs them. This module checks a view, hands it over,
// solves the last deal, and plays worse on request.
// Cards and moves are text throughout: "7d", "7d:3s+4h". bot.d.mts describes the exports.

// `forgets` is the chance of mixing up a captured card with an unseen one, and `slack` is how many
// points below the best a move's value may be. `worlds` is how many deals of the unseen cards the
// solver tries with four players; with 0, the network plays on. A level is null if the model cannot
// play it. `reads_history` says whether the model wants all the round's moves.
const SETTINGS = {};

// The rule options, in the order of the model's input: each default, and the values or their range.
// Every model takes the `original` ones.
const OPTIONS = {};

const ALL_LEVELS = ["easy", "medium", "hard"];
export const LEVELS = Object.freeze(ALL_LEVELS.filter((level) => SETTINGS[level]));

/** The 40 cards, in the order that gives them their numbers in policy.onnx. */
export const CARDS = Object.freeze(
  Array.from({ length: 40 }, (_, number) => `${(number >> 2) + 1}${"dhsc"[number & 3]}`),
);

const NUMBERS = new Map(CARDS.map((card, number) => [card, number]));
const CUT_MOVES = ["keep", "throw"];
const SIDES = [0, 1];
const ROUND_MOVES = 36;
const MAX_SHKOBBAS = 18;
const TEN_DIAMONDS = 23; // Its place in a payoff table, after the most points that a side can score.
const POSITIONS_A_MOVE = 2e7; // Ends the search of a table more crowded than play can make one.

// ---- The bot ------------------------------------------------------------------------------------

export async function loadBot(ort, model, { level = "hard", random = Math.random } = {}) {
  checkLevel(level);
  const session = await ort.InferenceSession.create(locate(model));
  if (!session.outputNames.includes("legal_probability")) {
    await session.release();
    throw new Error("This model is not a policy.onnx that `shkobba export` wrote.");
  }

  let queue = Promise.resolve(); // Some runtimes take only one run at a time.
  function weigh(view) {
    const outputs = queue.then(() => session.run(inputsOf(ort, view)));
    queue = outputs.catch(() => {});
    return outputs.then(outputsOf);
  }

  async function assess(data) {
    const view = readView(data);
    const weighed = await weigh(view);
    const moves = isSolved(view) ? solve(view, weighed, random) : weighed.moves;
    const { move, value } = bestBy("probability", moves);
    const chance = Math.min(1, Math.max(0, weighed.odds[0] + (value || 0) * weighed.odds[1]));
    return { move, chance, moves };
  }

  async function choose(data, { level: asked = level } = {}) {
    checkLevel(asked);
    if (asked === "hard") return (await assess(data)).move;
    const { forgets, slack } = SETTINGS[asked];
    const { moves } = await weigh(misremember(readView(data), forgets, random));
    const enough = bestBy("value", moves).value - slack;
    const near = moves.filter(({ value }) => value >= enough);
    return pick(near, random).move;
  }

  await choose(OPENING); // The first run is the slow one.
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

function checkLevel(level) {
  if (LEVELS.includes(level)) return;
  throw new RangeError(
    ALL_LEVELS.includes(level)
      ? `This bot has no level "${level}": that needs a model that gives each move a value. ` +
          'It plays only "hard".'
      : `The level must be one of ${LEVELS.join(", ")}, not ${shown(level)}.`,
  );
}

/** The first of the best, so ties go to the lowest card. */
const bestBy = (key, moves) => moves.reduce((best, move) => (move[key] > best[key] ? move : best));
const pick = (items, random) => items[Math.floor(random() * items.length)];

const canBeLeftOut = (name, value) => !OPTIONS[name].original && value === OPTIONS[name].default;

function inputsOf(ort, view) {
  const tensor = (values, ...shape) =>
    new ort.Tensor("int32", Int32Array.from(values), [1, ...shape]);
  const set = (cards) => CARDS.map((card) => cards.includes(card));
  const numberOf = (card) => NUMBERS.get(card) ?? -1;
  // Most models are told only of this deal's moves. The empty one is padding.
  const wanted = SETTINGS.reads_history ? ROUND_MOVES : 3 * view.rules.players - 1;
  const moves = ["", ...view.moves].slice(-wanted).map(cardsOf);
  // An older model takes fewer rules, so those at the end are sent only if they are changed.
  const rules = Object.entries(view.rules);
  while (canBeLeftOut(...rules.at(-1))) rules.pop();
  const played = moves.map(([card]) => numberOf(card));
  const taken = moves.flatMap((cards) => set(cards.slice(1)));
  return {
    rules: tensor(rules.map(([, value]) => value), rules.length),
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

function outputsOf({ legal_card, legal_taken, legal_probability, legal_value, payoffs, odds }) {
  const moves = Array.from(legal_card.data, (card, row) => {
    const taken = CARDS.filter((_, number) => legal_taken.data[40 * row + number]);
    return {
      move: CUT_MOVES[card - 40] ?? moveOf(CARDS[card], taken),
      probability: legal_probability.data[row],
      value: legal_value.data[row],
    };
  });
  return { moves, payoffs: payoffs.data, odds: odds.data };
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

// ---- The rules ----------------------------------------------------------------------------------

const valueOf = (card) => (NUMBERS.get(card) >> 2) + 1;
const isDiamond = (card) => card.endsWith("d");
const sorted = (cards) => [...cards].sort((a, b) => NUMBERS.get(a) - NUMBERS.get(b));
const without = (cards, others) => cards.filter((card) => !others.includes(card));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const unseenIn = (view) => without(CARDS, view.hand.concat(view.table, ...view.piles));
const moveOf = (card, taken) => (taken.length ? `${card}:${taken.join("+")}` : card);
const hasTenDiamonds = (pile) => pile.filter(isDiamond).length === 10;

export const cardsOf = (move) => move.split(/[:+]/);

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

// ---- The last deal ------------------------------------------------------------------------------

const isSolved = ({ rules, deck_size }) =>
  deck_size === 0 && (rules.players === 2 || SETTINGS.hard.worlds > 0);

/**
 * The moves with their mean values over ways to deal the unseen cards, all cards then being known.
 * With two players there is one such world, so the values are exact.
 */
function solve(view, { moves, payoffs }, random) {
  const worlds = view.rules.players === 2 ? 1 : SETTINGS.hard.worlds;
  const valueIn = searchFrom(view, payoffs, POSITIONS_A_MOVE / worlds / moves.length);
  const totals = moves.map(() => 0);
  for (let world = 0; world < worlds; world++) {
    const unseen = unseenIn(view);
    const draw = () => unseen.splice(Math.floor(random() * unseen.length), 1)[0];
    const hands = view.hand_sizes.map((size, seat) =>
      pack(seat === view.seat ? view.hand : Array.from({ length: size }, draw)),
    );
    for (const [index, { move }] of moves.entries()) totals[index] += valueIn(hands, move);
  }
  const solved = moves.map(({ move }, index) => {
    return { move, probability: 0, value: totals[index] / worlds };
  });
  bestBy("value", solved).probability = 1;
  return solved;
}

// The search visits too many positions for text. Hearts, spades and clubs score alike, so there are
// 20 kinds of card, and a set packs into one integer: for each value, one bit for the diamond and
// two that count the others. Sets then join by + and part by -.
const KINDS = CARDS.filter((card) => /[dh]/.test(card)).map((card) => {
  const [value, unit] = [valueOf(card), pack([card])];
  return { value, unit, mask: isDiamond(card) ? unit : 3 * unit, tally: tally([card]) };
});

function pack(cards) {
  return sum(cards.map((card) => (isDiamond(card) ? 1 : 2) << (3 * (valueOf(card) - 1))));
}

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
 * A function that gives a move's value by alpha-beta search, for some packed hands. After
 * `mostPositions` it finishes the line that it is in, and goes by what it has seen.
 */
function searchFrom(view, payoffs, mostPositions) {
  const { players, last_card_shkobba, ten_diamonds_wins } = view.rules;
  const [piles, shkobbas, us] = [view.piles.map(tally), [...view.shkobbas], view.seat % 2];
  const everything = tally(CARDS);
  const known = Array.from({ length: 11 }, () => new Map());
  let hands, nodesLeft;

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
    for (let untried = hands[seat]; untried; ) {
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

  const [left, table, capturer] = [
    sum(view.hand_sizes),
    pack(view.table),
    view.last_capturer ?? -1,
  ];
  return (world, move) => {
    [hands, nodesLeft] = [world, mostPositions];
    const [played, ...cards] = cardsOf(move);
    const taken = cards.length ? { set: pack(cards), tally: tally(cards) } : null;
    const card = topKind(pack([played]));
    return afterMove(view.seat, left, table, capturer, card, taken, -Infinity, Infinity);
  };
}

// ---- Reading a view -----------------------------------------------------------------------------

export class ViewError extends Error {
  name = "ViewError";
}

function refuse(reason) {
  throw new ViewError(reason);
}

function shown(value) {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** A checked copy of a view, with its cards and moves in their plain text form. */
function readView(data) {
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
  for (const check of [checkCards, checkTurn, checkMoves, checkCut]) check(view);
  return view;
}

/** With a `fallback`, the field may be missing or null. */
function field(data, key, read, fallback) {
  if (data[key] == null && fallback !== undefined) return fallback;
  if (data[key] === undefined) refuse(`"${key}" is missing.`);
  try {
    return read(data[key]);
  } catch (error) {
    throw error instanceof ViewError ? new ViewError(`"${key}": ${error.message}`) : error;
  }
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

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

/** Text without case, spaces, invisible marks, suit symbols or Arabic-Indic digits. */
function tidy(text) {
  if (typeof text !== "string" || text.length > 400) return "";
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}\ufe0e\ufe0f]/gu, "")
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
