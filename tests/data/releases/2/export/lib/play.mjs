// Part of a Shkobba bot, written by `shkobba export`.

import { CARDS, CUT_MOVES, DIAMONDS, HAYYA, MARGIN_SHARE, MAX_SHKOBBAS, ROUND_ONLY, SEVENS, SIXES,
  TEN_DIAMONDS, bestBy, cardsOf, countIn, hasTenDiamonds, isDiamond, legalMoves, pick, playCard,
  roundResult, shown, sorted, sum, tally, unseenIn, valueOf, winnerAt, without } from "./game.mjs";
import { networkOf } from "./network.mjs";
import { isSolved, repeat, rollOut, solve } from "./search.mjs";
import { SETTINGS } from "./settings.mjs";
import { NETWORKS } from "./weights.mjs";

// ---- prizes.mjs ---------------------------------------------------------------------------------

// What every player sees at once: a shkobba, the seven of diamonds, a diamond, a winning point.

/** What a move wins: the cards for the pile, and its points for a shkobba and for the 7d. */
export function haulOf({ rules, table, hand_sizes, deck_size }, move) {
  const cards = cardsOf(move);
  if (cards.length === 1) return { cards: [], shkobba: 0, points: 0 };
  const counts = rules.last_card_shkobba || deck_size + sum(hand_sizes) > 1;
  const shkobba = Number(counts && cards.length > table.length);
  return { cards, shkobba, points: shkobba + cards.includes("7d") };
}

/** Whether a haul has a prize that another lacks: a point, or a diamond in place of its twin. */
export function outshines(haul, other) {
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
export function matchPoints({ rules, seat, scores, shkobbas, piles }, hauls) {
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
export function outrightWins({ rules, seat, piles }, hauls) {
  const missing = 10 - piles[seat % 2].filter(isDiamond).length;
  return hauls.map(
    ({ cards }) => rules.ten_diamonds_wins && cards.filter(isDiamond).length === missing,
  );
}

// ---- dial.mjs -----------------------------------------------------------------------------------

// The difficulty dial: a player whose attention lapses, the more often the lower its strength.
// In a lapse it plays at a glance, or thinks as well as ever about cards that it misremembers.

export const FULL_STRENGTH = 100;
const EASING = 0.4; // Makes glances rarer where forgetting costs too, which keeps the steps even.

/** The levels that are points on the dial. */
export const STRENGTHS = Object.freeze(SETTINGS.strengths);
export const LEVELS = Object.freeze(Object.keys(STRENGTHS));

/** The strength that a caller's options ask for. Those that ask for none give `usual`. */
export function strengthOf({ level, strength }, usual = FULL_STRENGTH) {
  if (level !== undefined && !LEVELS.includes(level)) {
    throw new RangeError(`The level must be one of ${LEVELS.join(", ")}, not ${shown(level)}.`);
  }
  if (strength === undefined) return level === undefined ? usual : STRENGTHS[level];
  if (level !== undefined) throw new RangeError("Give a level or a strength, not both.");
  if (typeof strength === "number" && strength >= 0 && strength <= FULL_STRENGTH) return strength;
  throw new RangeError(`The strength must be a number from 0 to 100, not ${shown(strength)}.`);
}

/** The move at a strength. `think(view)` gives the move at full strength, or a promise of it. */
export function moveAt(strength, view, think, random) {
  if (strength === FULL_STRENGTH) return think(view);
  const weakness = 1 - strength / FULL_STRENGTH;
  if (random() < weakness * (1 - EASING * (1 - weakness))) return glance(view, random);
  if (random() >= weakness) return think(view);
  // Whoever is unsure of the cards does not keep a point waiting.
  const seesPoint = unlikeMoves(view).some((move) => haulOf(view, move).points > 0);
  return seesPoint ? glance(view, random) : think(misremember(view, weakness, random));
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

// ---- sensible.mjs -------------------------------------------------------------------------------

// Common sense on top of a network, a search or the solver: prizes, and the end of a match.
//
// A network that plays for the match learns next to nothing where the match is as good as decided,
// since all its moves are then paid alike. So it is asked again, for the round, and the match only
// rules moves out. policy.onnx does that by itself.

const CLEARLY_BETTER = 0.15; // The points that a move must gain, to be played in a prize's place.
const DECIDED = 0.9; // A match is as good as decided when one side has this chance of winning it.
const RISK = 0.03; // A move risks the match if its chance is this far below the best move's.
const ROUNDING = 1e-4; // Exact values that are this close are equal.

/**
 * The network's opinion of a view, or that of an `agent` that plays by it, made sensible.
 * Both are functions like a player's `weigh`, and must play for the round if the target is 0.
 */
export async function weighSensibly(view, network, agent = network) {
  if (!SETTINGS.sensible) return agent(view);
  if (SETTINGS.goal === "round") {
    const weighed = await agent(view);
    const { moves } = weighed;
    const allowed = winsOr(view, moves, moves.map(() => true));
    const kept = withoutPassedPrizes(view, moves, allowed, CLEARLY_BETTER);
    return { ...weighed, moves: withWinsAt(10, view, among(moves, kept)) };
  }

  const first = await network(view);
  const decided = isDecided(chancesOf(first));
  const asked = decided ? { ...view, rules: { ...view.rules, target: ROUND_ONLY } } : view;
  const { moves } = decided || agent !== network ? await agent(asked) : first;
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
export function solvedSensibly(view, moves, odds) {
  if (!SETTINGS.sensible) return moves;
  let margin = view.rules.players === 2 ? ROUNDING : CLEARLY_BETTER;
  let allowed = moves.map(() => true);
  if (SETTINGS.goal === "match") {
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

// ---- player.mjs ---------------------------------------------------------------------------------

// What both entries do with a checked view, whatever runs their network.
//
// A player is `{ weigh, random }`, and may have a `pace` for the solver. `weigh(view)` gives the
// network's opinion, or a promise of it: `moves`, each with its `probability` and `value`; the
// round's `payoffs`; `odds`, by which a value v means a winning chance of odds[0] + v * odds[1];
// and in the last deal `factors`, its guess at the other hands.

/** What `hard` thinks of a view. */
export async function assessView(view, player) {
  const weighed = await player.weigh(view);
  const moves = isSolved(view)
    ? solvedSensibly(view, await solve(view, weighed, player), weighed.odds)
    : weighed.moves;
  const { move, value } = bestBy("probability", moves);
  const chance = Math.min(1, Math.max(0, weighed.odds[0] + (value || 0) * weighed.odds[1]));
  return { move, chance, moves };
}

export async function chooseMove(view, strength, player) {
  const think = (seen) => assessView(seen, player).then(({ move }) => move);
  return moveAt(strength, view, think, player.random);
}

// ---- reasons.mjs --------------------------------------------------------------------------------

// Reasons: facts about a move that follow from the view alone. index.d.mts defines each code.

/** Every code, in the order in which a move lists them. */
export const REASONS = Object.freeze([
  "ten_diamonds",
  "shkobba",
  "takes_hayya",
  "wins_barmila",
  "wins_dinari",
  "wins_karta",
  "takes_seven",
  "takes_diamond",
  "keeps_last_capture",
  "leaves_no_capture",
  "avoids_sweep",
  "leaves_hayya",
  "leaves_sweep",
]);

// The last capture is searched for with at most so many cards to play, and so many on the table.
const [ENDGAME_CARDS, ENDGAME_TABLE] = [6, 8];

/** For each of a checked view's legal moves, its `reasons` and its `sweep_chance`. */
export function explain(view, moves) {
  if (view.deck_size === 40) return moves.map(() => ({ reasons: [], sweep_chance: 0 }));
  const before = positionSeenIn(view);
  const afters = moves.map((move) => playCard(before, move));
  const chances = afters.map((after) => threats(view, after));
  const someLeaveASweep = chances.some(({ sweep }) => sweep > 0);
  const nearTheEnd =
    view.deck_size === 0 &&
    sum(view.hand_sizes) <= ENDGAME_CARDS &&
    view.table.length <= ENDGAME_TABLE;

  return afters.map((after, index) => {
    const { sweep, capture } = chances[index];
    const facts = {
      ...gains(before, after, view.seat % 2),
      keeps_last_capture: nearTheEnd && forcesLastCapture(after, view.seat),
      leaves_no_capture: after.table.length && !capture,
      avoids_sweep: capture && !sweep && someLeaveASweep,
      leaves_hayya: after.table.includes("7d"),
      leaves_sweep: sweep,
    };
    // After ten diamonds the round is not scored, so nothing else counts.
    const reasons = facts.ten_diamonds ? ["ten_diamonds"] : REASONS.filter((code) => facts[code]);
    return { reasons, sweep_chance: sweep };
  });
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
  const sums = table.reduce((bits, card) => bits | (bits << valueOf(card)), 1); // bit v: v captures
  return {
    sweep: chanceToHold((card) => valueOf(card) === total),
    capture: chanceToHold((card) => (sums >> valueOf(card)) & 1),
  };
}

/** Any other seat, the partner too, may play any card that `seat` has not seen. */
function forcesLastCapture(position, seat) {
  if (roundResult(position)) return position.last_capturer === seat % 2;
  const { hands, table, turn } = position;
  if (turn === seat) {
    const moves = legalMoves(hands[seat], table);
    return moves.some((move) => forcesLastCapture(playCard(position, move), seat));
  }
  return legalMoves(hiddenFrom(seat, position), table).every((move) => {
    const turnedUp = [cardsOf(move)[0], ...hands[turn].slice(1)];
    const world = hands.map((hand, holder) => (holder === turn ? turnedUp : hand));
    return forcesLastCapture(playCard({ ...position, hands: world }, move), seat);
  });
}

// ---- odds.mjs -----------------------------------------------------------------------------------

// The chance of winning a match from each score, and from that, what the end of a round is worth.

const MIN_POINT_VALUE = 0.02; // Or lost matches would pay huge swings.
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
export function stakesOf({ goal, outcomes }) {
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
    const payoffs = goal === "match" ? tableOf(payoff) : MARGINS;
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

// ---- weighing.mjs -------------------------------------------------------------------------------

// createBot's player: it weighs a view with the networks of weights.mjs, and perhaps with a search.

/** A network is decoded when it is first needed, and all bots share it. */
const decoded = new Map();

function networkFor({ rules }) {
  const stored = NETWORKS[rules.players];
  if (!decoded.has(stored)) {
    decoded.set(stored, { ...networkOf(stored), stakes: stakesOf(stored) });
  }
  return decoded.get(stored);
}

function network(view) {
  const { judge, stakes } = networkFor(view);
  return { moves: judge(view), ...stakes(view) };
}

/** A player for one move, as player.mjs describes them. Its time starts now. */
export function playerFor({ searches, thorough, budget, random }) {
  const deadline = Date.now() + budget.milliseconds;

  async function search(view) {
    const weighed = network(view);
    // At the cut the worlds differ in the whole deck, which takes more of them than a move affords.
    if (weighed.moves.length === 1 || view.deck_size === 40) return weighed;
    const { judge } = networkFor(view);
    const tools = { judge, random, thorough, worlds: budget.worlds, deadline };
    return { ...weighed, moves: await rollOut(view, weighed, tools) };
  }

  async function weigh(view) {
    const weighed = isSolved(view)
      ? { ...network(view), factors: networkFor(view).guess(view) }
      : await weighSensibly(view, network, searches ? search : network);
    return { ...weighed, moves: weighed.moves.map(({ logit, ...shown }) => shown) };
  }

  // The last deal is solved in full whatever the budget, or expert would play it worse than hard.
  return { weigh, random, pace: searches ? (step) => repeat(step, Infinity) : undefined };
}
