// The rough worth of cards, and the expected outcome of each race, as these features use them.

import { A_CARD, A_DIAMOND, A_SEVEN, A_SIX, POINT } from "python:shkobba_agents.features.estimates";
import { countOf, summing } from "../game/kinds.mjs";

export const worth = summing((value, diamond) => {
  const major = { 6: A_SIX, 7: diamond ? A_SEVEN + POINT : A_SEVEN }[value] ?? 0;
  return A_CARD + (diamond ? A_DIAMOND : 0) + major;
});

export const diamondsIn = summing((value, diamond) => Number(diamond));

/** The expected point of a race for most of `all` cards, of which each side has some. */
export function expectedLead(own, other, all, spread) {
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
export const RACES_OF_FOUR = [0, 1, 2, 3, 4].map((own) =>
  [0, 1, 2, 3, 4].map((other) => {
    const left = Math.max(0, 4 - own - other);
    const shares = [0, 1, 2, 3, 4].map((wanted) => shareOfFour(own, left, wanted));
    return { tie: shares[2], point: shares[3] + shares[4] - shares[0] - shares[1] };
  }),
);

export function expectedBarmila(own, other) {
  const sevens = RACES_OF_FOUR[countOf(own, 7)][countOf(other, 7)];
  return sevens.point + sevens.tie * RACES_OF_FOUR[countOf(own, 6)][countOf(other, 6)].point;
}
