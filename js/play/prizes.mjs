// What every player sees at once: a shkobba, the seven of diamonds, a diamond, a winning point.

import { cardsOf, isDiamond, sorted, sum, valueOf, without } from "../game/cards.mjs";
import { countIn, DIAMONDS, HAYYA, SEVENS, SIXES, tally } from "../game/rules.mjs";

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
