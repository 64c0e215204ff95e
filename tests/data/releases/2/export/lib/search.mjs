// Part of a Shkobba bot, written by `shkobba export`.

import { CARDS, DIAMONDS, MAX_SHKOBBAS, TEN_DIAMONDS, bestBy, cardsOf, countIn, kindOf, leadsOf,
  lowestCard, lowestValue, movesOfDeal, pack, playCard, roundResult, shown, sorted, sum, tally,
  unitOf, unseenIn, valueOf, without } from "./game.mjs";
import { candidatesOf, heldCutIn, withProbabilities } from "./network.mjs";
import { SETTINGS } from "./settings.mjs";

// ---- worlds.mjs ---------------------------------------------------------------------------------

// Worlds: ways to deal the cards that a seat has not seen, as a packed hand for each seat.

/** How many more worlds are weighed by a guess than are kept. */
const GUESSED_A_WORLD = 8;

/** A function that deals hands of these sizes from some cards, uniformly. */
export function dealerOf(cards, sizes, random) {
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

/**
 * Up to `size` distinct worlds of the last deal, each with the other seats' `hands` and a `weight`.
 * `factors` may say how much likelier each of those seats, from the next on, is to hold each value.
 */
export function lastWorlds(view, size, factors, random) {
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

// ---- solver.mjs ---------------------------------------------------------------------------------

// The last deal, solved: exactly with two players, and over sampled worlds with four.

const POSITIONS_A_MOVE = 2e7; // Ends the search of a table more crowded than play can make one.

export const isSolved = ({ rules, deck_size }) =>
  deck_size === 0 && (rules.players === 2 || SETTINGS.hard.worlds > 0);

/**
 * The moves with their mean values over ways to deal the unseen cards, all cards then being known.
 * With two players there is one such world, so the values are exact. `pace`, if given, makes the
 * calls of a step that says whether another is wanted.
 */
export async function solve(view, { moves, payoffs, factors }, { random, pace = atOnce }) {
  const worlds =
    view.rules.players === 2
      ? lastWorlds(view, 1, null, random)
      : lastWorlds(view, SETTINGS.hard.worlds, SETTINGS.hard.guesses && factors, random);
  const valueIn = searchFrom(view, payoffs, POSITIONS_A_MOVE / worlds.length / moves.length);
  const weights = sum(worlds.map(({ weight }) => weight));
  const solved = moves.map(({ move }) => ({ move, probability: 0, value: 0 }));
  await pace(() => {
    const { hands, weight } = worlds.pop();
    hands[view.seat] = pack(view.hand);
    for (const each of solved) each.value += (weight / weights) * valueIn(hands, each.move);
    return worlds.length > 0;
  });
  bestBy("value", solved).probability = 1;
  return solved;
}

function atOnce(step) {
  while (step());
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

// ---- budget.mjs ---------------------------------------------------------------------------------

// How much a search may do for one move, and letting the page breathe meanwhile.

const USUAL = { worlds: Infinity, milliseconds: 100 };
const MOST_WORLDS = 1_000_000;
const MOST_MILLISECONDS = 3_600_000;
const SLICE_MILLISECONDS = 12;

/** The budget that a caller's options ask for. Options that ask for none give `usual`. */
export function budgetOf({ worlds, milliseconds }, usual = USUAL) {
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
  return { worlds: worlds ?? Infinity, milliseconds: milliseconds ?? Infinity };
}

/**
 * Call `step` until it returns false or the time is up, and at least once. Between slices of the
 * work, an engine with timers gets to draw and to handle input.
 */
export async function repeat(step, deadline) {
  let pauseAt = Date.now() + SLICE_MILLISECONDS;
  while (step()) {
    const now = Date.now();
    if (now >= deadline) return;
    if (now >= pauseAt && typeof setTimeout === "function") {
      await new Promise((resume) => setTimeout(resume, 0));
      pauseAt = Date.now() + SLICE_MILLISECONDS;
    }
  }
}

// ---- tree.mjs -----------------------------------------------------------------------------------

// The positions of a deal as every seat sees them, and what the network plays there with each hand.
//
// A seat cannot tell apart the worlds that differ only in cards hidden from it, so one opinion of
// the network serves them all.

/** A node has a `view` with no hand, and the `children` and `opinions` that have been asked for. */
const nodeOf = (view) => ({ view, children: new Map(), opinions: new Map() });

export const rootOf = (view) => nodeOf({ ...view, hand: null });

/** The node after a move. */
export function childOf(node, move) {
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
export function positionOf(view, move) {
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

/** What `think(view)` says of a node when the seat to move holds this hand, which is sorted. */
export function opinionAt(node, hand, think) {
  const key = hand.join();
  if (!node.opinions.has(key)) node.opinions.set(key, think({ ...node.view, hand }));
  return node.opinions.get(key);
}

/** The known moves of this deal, the latest first, each with the node before it. */
export function pastOf(root) {
  let { view } = root;
  return movesOfDeal(view)
    .reverse()
    .map((move) => ({ move, node: nodeOf((view = takenBack(view, move))) }));
}

/** Who captured before a capture is not recorded, so `last_capturer` stays as it is. */
function takenBack(view, move) {
  const [card, ...taken] = cardsOf(move);
  const seat = (view.seat + view.rules.players - 1) % view.rules.players;
  const [piles, shkobbas, side] = [[...view.piles], [...view.shkobbas], seat % 2];
  if (taken.length) piles[side] = without(piles[side], [card, ...taken]);
  if (taken.length && !view.table.length && shkobbas[side] > 0) shkobbas[side] -= 1;
  const table = taken.length ? [...view.table, ...taken] : without(view.table, [card]);
  const hand_sizes = view.hand_sizes.map((size, holder) => size + (holder === seat));
  const moves = view.moves.slice(0, -1);
  return { ...view, seat, turn: seat, table, piles, shkobbas, hand_sizes, moves };
}

// ---- beliefs.mjs --------------------------------------------------------------------------------

// Beliefs: which hands a view allows the other seats, and how likely each is after the moves seen.

/** The chance that a seat ignores the policy and plays at random. It keeps every world possible. */
const SURPRISE = 0.05;

/**
 * A function that draws a world uniformly. A world has the `hands` by seat, and the `likelihood`
 * that they would have been played as they were. Draws that differ only in plain suits give the
 * same object.
 */
export function worldsOf(root, view, judge, random) {
  const known = view.seat === view.starter ? null : heldCutIn(view);
  const unseen = without(unseenIn(view), [known]);
  const told = (seat) =>
    seat === view.seat ? view.hand : known && seat === view.starter ? [known] : [];
  const wanted = view.hand_sizes.map((size, seat) => size - told(seat).length);
  const past = pastOf(root);
  const deal = dealerOf(unseen, wanted, random);
  const worlds = new Map();

  return () => {
    const sets = deal();
    const key = sets.join();
    if (!worlds.has(key)) {
      const hands = exactHands(sets, unseen).map((hand, seat) => sorted([...told(seat), ...hand]));
      worlds.set(key, { hands, likelihood: likelihoodOf(hands, past, view.seat, judge) });
    }
    return worlds.get(key);
  };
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

// ---- playouts.mjs -------------------------------------------------------------------------------

// Playing a world to the end of its deal, each seat making the network's move for what it knows.
//
// The critic values a deal's last move, after which all that is known is public. So the cards of
// the next deal add no luck to the result.

/** After so many replies the tree is dropped, which holds it to about ten megabytes. */
const MOST_REPLIES = 8000;

const endsDeal = (view) => view.deck_size > 0 && sum(view.hand_sizes) === 1;

/** A function from the hands, and a move with its critic's value, to the root side's payoff. */
export function playoutsFrom(root, judge, payoffs) {
  const us = root.view.seat % 2;
  const payoff = (own, other) => payoffs[own * (TEN_DIAMONDS + 1) + other];
  let replies = 0;

  function reply(view) {
    if (++replies % MOST_REPLIES === 0) root.children.clear();
    const legal = endsDeal(view) ? [] : candidatesOf(view);
    const { move, value } = legal.length === 1 ? legal[0] : bestBy("logit", judge(view));
    return { move, value };
  }

  /** Null while the round goes on. */
  function finalValue(view) {
    const result = roundResult(positionOf(view));
    if (!result) return null;
    if (result.ten_diamonds === null) return payoff(result.points[us], result.points[1 - us]);
    return result.ten_diamonds === us ? payoff(TEN_DIAMONDS, 0) : payoff(0, TEN_DIAMONDS);
  }

  return (dealt, first) => {
    const hands = [...dealt];
    let node = root;
    let { move, value } = first;
    while (!endsDeal(node.view)) {
      const card = cardsOf(move)[0];
      hands[node.view.seat] = hands[node.view.seat].filter((other) => other !== card);
      node = childOf(node, move);
      if (node.finalValue === undefined) node.finalValue = finalValue(node.view);
      if (node.finalValue !== null) return node.finalValue;
      ({ move, value } = opinionAt(node, hands[node.view.seat], reply));
    }
    return node.view.seat % 2 === us ? value : -value;
  };
}

// ---- rollouts.mjs -------------------------------------------------------------------------------

// Rollouts, the search of `expert`: the network plays each move out in the same believed worlds.

/** The gain in points that makes a move e times likelier than the policy has it. */
const ANCHOR = 0.005;
/** A gain with this standard error counts by half, so that a small budget does no harm. */
const DOUBT = 0.06;
/** About how far the critic's values are from the truth. */
const CRITIC_ERROR = 0.15;
/** A move is given up when so many more standard errors of gain would not get it played. */
const SURE = 2.5;

/** On a crowded table, only so many of the policy's likeliest moves are played out. */
const MOST_MOVES = 10;

/** Draws go on until they are so many times the distinct worlds, which have then all been met. */
const DRAWS_A_WORLD = 16;
const FEWEST_DRAWS = 4096;
/** A search ends when it has met so many distinct worlds, since it keeps them all. */
const MOST_KEPT = 50_000;

/** The moves with the values that playouts find, and with probabilities that lean to those. */
export function rollOut(view, weighed, { deadline, ...tools }) {
  const { step, result } = race(view, weighed, tools);
  return repeat(step, deadline).then(result);
}

/**
 * Each move is measured by its gain over the policy's own, world by world. `step` draws one world,
 * and says whether another is wanted. Unless the search is `thorough`, it gives up hopeless moves.
 */
function race(view, { moves, payoffs }, { judge, random, worlds, thorough }) {
  const root = rootOf(view);
  const draw = worldsOf(root, view, judge, random);
  const playOut = playoutsFrom(root, judge, payoffs);
  const ranked = moves
    .map((_, index) => index)
    .sort((a, b) => moves[b].logit - moves[a].logit || a - b);
  const usual = ranked[0];
  const means = moves.map(newMean); // Of the usual move's value, and of the others' gains over it.
  let rivals = ranked.slice(1, MOST_MOVES);
  const results = new Map();
  const met = new Set();
  let [draws, likelihoods, squares] = [0, 0, 0];

  const logitAt = (index, gain) => moves[index].logit + gain / ANCHOR;
  const hasHope = (index) =>
    logitAt(index, meanOf(means[index]) + SURE * errorOf(means[index])) > moves[usual].logit;

  function step() {
    const world = draw();
    met.add(world);
    likelihoods += world.likelihood;
    squares += world.likelihood ** 2;
    draws += 1;
    if (results.has(world)) count(results.get(world), world.likelihood);
    else meet(world);
    if (!thorough && draws % 8 === 0) rivals = rivals.filter(hasHope);
    const exhausted = draws >= Math.max(FEWEST_DRAWS, DRAWS_A_WORLD * met.size);
    return rivals.length > 0 && !exhausted && results.size < worlds && met.size < MOST_KEPT;
  }

  /** An unlikely world is seldom played out, and then counts for all that were passed over. */
  function meet(world) {
    const typical = squares / likelihoods; // The true world's expected likelihood.
    const weight = Math.max(world.likelihood, typical);
    if (random() * weight > world.likelihood) return;
    const values = [];
    for (const index of [usual, ...rivals]) values[index] = playOut(world.hands, moves[index]);
    results.set(world, values);
    count(values, weight);
  }

  function count(values, weight) {
    add(means[usual], values[usual], weight);
    for (const index of rivals) add(means[index], values[index] - values[usual], weight);
  }

  /** A mean that is still rough stays near the critic's guess. */
  const found = (index, guess) =>
    guess + trustIn(means[index], CRITIC_ERROR) * (meanOf(means[index]) - guess);
  function searched({ move, logit, value }, index) {
    const base = found(usual, moves[usual].value);
    if (index === usual) return { move, logit, value: base };
    if (!means[index].weights) return { move, logit, value: base + value - moves[usual].value };
    const gain = trustIn(means[index], DOUBT) * meanOf(means[index]);
    const lead = found(index, value - moves[usual].value);
    return { move, logit: logitAt(index, gain), value: base + lead };
  }

  return { step, result: () => withProbabilities(moves.map(searched)) };
}

// A weighted mean, with its standard error.

const newMean = () => ({ weights: 0, squaredWeights: 0, total: 0, squares: 0 });
const meanOf = ({ total, weights }) => total / weights;
const trustIn = (mean, doubt) => 1 / (1 + (errorOf(mean) / doubt) ** 2);

function add(mean, value, weight) {
  mean.weights += weight;
  mean.squaredWeights += weight * weight;
  mean.total += weight * value;
  mean.squares += weight * value * value;
}

/** A few worlds that happen to agree prove little, so one is taken to be a point off. */
function errorOf(mean) {
  const worlds = mean.weights ** 2 / mean.squaredWeights;
  const variance = mean.squares / mean.weights - meanOf(mean) ** 2;
  return Math.sqrt((variance + 1 / worlds) / worlds);
}
