// Reasons: what is true of each move, as far as the view shows it. index.d.mts defines each code.

import { ENDGAME_CARDS, ENDGAME_TABLE } from "python:shkobba_agents.hints.foresight";
import { MOST_ESTIMATED_CHANCE } from "python:shkobba_agents.hints.ratings";
import { CODES, HIGH_VALUE, MERITS, SURE_WINS } from "python:shkobba_agents.hints.reasons";
import { CARDS, cardsOf, isDiamond, sum, valueOf, without } from "../game/cards.mjs";
import {
  MAX_SHKOBBAS,
  hasTenDiamonds,
  legalMoves,
  playCard,
  roundResult,
  winnerAt,
} from "../game/rules.mjs";

/** Every code, in the order in which a move lists them. */
export const REASONS = Object.freeze(CODES);

const holding = (facts) => REASONS.filter((code) => facts[code]);
const winsKarta = (pile) => pile.length > 20;
const isScoringCard = (card) => isDiamond(card) || valueOf(card) === 7;

/** An assessment with each move's `reasons` and `sweep_chance`. Only a sure win has the chance 1. */
export function explained(view, assessed) {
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
    reasons: index !== advised ? [] : reasons.length ? reasons : ["rated_best"],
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
      const lesser = holding(lesserMerits(view, after, moves, risks, index));
      const isBare = lesser.every((code) => code === "nothing_to_take"); // As true of the other moves.
      reasons.unshift(...lesser, ...(isBare ? ["rated_best"] : []));
    }
    return { reasons, sweep_chance: sweep };
  });
}

function lesserMerits(view, { hands, table, piles }, moves, risks, advised) {
  const { seat } = view;
  if (moves.length === 1) {
    const isOnly = (view.allowed ?? legalMoves(view.hand, view.table)).length === 1;
    return { only_move: isOnly, equal_moves: !isOnly };
  }
  const cardsCount = !piles.some(winsKarta);
  const [card, ...taken] = cardsOf(moves[advised]);
  const most = Math.max(...moves.map((move) => cardsOf(move).length - 1));
  const isLeast = (kind) =>
    risks.every((risk) => risk[kind] >= risks[advised][kind]) &&
    risks.some((risk) => risk[kind] > risks[advised][kind]);
  return {
    takes_most: cardsCount && taken.length && taken.length === most,
    takes_cards: cardsCount && taken.length && taken.length < most,
    nothing_to_take: !most,
    least_sweep_risk: isLeast("sweep"),
    least_capture_risk: isLeast("capture"),
    keeps_capture: hands[seat].some(capturesOn(table)),
    keeps_scoring_card: !taken.length && !isScoringCard(card) && hands[seat].some(isScoringCard),
    keeps_high_card: !most && hands[seat].some((kept) => valueOf(kept) >= Math.max(HIGH_VALUE, valueOf(card) + 1)),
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
    wins_karta: settles(winsKarta),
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
