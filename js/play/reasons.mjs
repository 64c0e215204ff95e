// Reasons: facts about a move that follow from the view alone. index.d.mts defines each code.

import { CARDS, cardsOf, isDiamond, sum, valueOf, without } from "../game/cards.mjs";
import {
  MAX_SHKOBBAS,
  hasTenDiamonds,
  legalMoves,
  playCard,
  roundResult,
} from "../game/rules.mjs";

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
