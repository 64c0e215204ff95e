// Part of a Shkobba bot, written by `shkobba export`.

import { ALL_CARDS, CUT_MOVES, NUMBERS, ROUND_ONLY, SEVEN_OF_DIAMONDS, cardsOf, countOf, legalMoves,
  moveOf, movesOfDeal, ofValue, pack, sum, summing, sumsOf, unitOf } from "./game.mjs";

// ---- perceptron.mjs -----------------------------------------------------------------------------

// A multi-layer perceptron with ReLUs, from the text in weights.mjs.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BLOCK = 8;

/** A function from inputs to outputs. Its next call overwrites the result. */
export function perceptron(stored) {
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

// ---- layout.mjs ---------------------------------------------------------------------------------

// A network's input as one vector with named parts.

/** The `vector`, each of its `parts`, and the column at which each `starts`. */
export function layOut(sizes) {
  const vector = new Float64Array(Object.values(sizes).reduce((all, size) => all + size));
  const starts = {};
  let start = 0;
  const parts = Object.entries(sizes).map(([name, size]) => {
    starts[name] = start;
    return [name, vector.subarray(start, (start += size))];
  });
  return { vector, starts, parts: Object.fromEntries(parts) };
}

// ---- reading.mjs --------------------------------------------------------------------------------

// A reading: a small network's correction of the fixed guess at the other seats' hands.

const MOST_LOG_FACTOR = 8;

const { vector: observation, starts: at } = layOut({
  hand: 40, table: 40, own_pile: 40, other_pile: 40, unseen: 40, cut_card: 40,
  played: 30, passed: 90, hand_sizes: 4, starter: 4, turn: 4, deck_size: 1, at_cut: 1,
  last_capturer: 2, shkobbas: 2, scores: 2, target: 1, rules: 4,
});
const factors = new Float64Array(3 * 10);

/**
 * For each other seat, from the next one on, and each value: how much likelier than guessed the
 * seat is to hold it. The next call overwrites the result.
 */
export function readHands(turn, reader) {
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
    observation[at.shkobbas + whose] = view.shkobbas[side ^ whose] / 32;
    observation[at.scores + whose] = Math.max(0, scores[side ^ whose] - beyond) / 64;
  }
  observation[at.target] = rules.target / 64;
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

// ---- turn.mjs -----------------------------------------------------------------------------------

// What the seat to move knows, in the form in which the features and the reader take it.

/** How many cards a packed set has, and what their values add up to. */
export const sizeOf = summing(() => 1);
export const totalOf = summing((value) => value);

const [LAID_INSTEAD, TOOK_INSTEAD, MISSED_PRIZE] = [0, 1, 2];

/**
 * A view with its sets packed. `piles` has this side's first, and `clues` runs by seats ahead.
 * `heldCut` is the cut card while it is turned up, or known to be in the starter's hand.
 */
export function turnOf(view) {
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

export function heldCutIn({ rules, cut, seat, starter, table, piles }) {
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
export function candidatesOf({ rules, cut, hand, table, deck_size }) {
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

// ---- network.mjs --------------------------------------------------------------------------------

// The network: one small function that scores each legal move on its own, from its features.

/**
 * Two functions of a view. `judge` gives its moves, each with a `logit`, a `probability` and a
 * `value`. `guess` gives a reading, times the fixed factors for what each seat passed up.
 */
export function networkOf({ features, sees_match, body: bodyLayers, reader: readerLayers }) {
  const { passedFactors } = features;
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
          if ((values >> value) & 1) factors[10 * ahead + value - 11] *= passedFactors[way];
        }
      }
    }
    return factors;
  }

  return { judge, guess };
}

/** Fill in the moves' probabilities: the softmax of their logits. */
export function withProbabilities(moves) {
  const top = moves.reduce((most, { logit }) => Math.max(most, logit), -Infinity);
  let total = 0;
  for (const move of moves) total += move.probability = Math.exp(move.logit - top);
  for (const move of moves) move.probability /= total;
  return moves;
}
