// What the end of a round is worth to the side to move. A payoff table has 24 rows for that side's
// points, each with 24 entries for the other's.

/** The place of ten diamonds in a payoff table, after the most points that a side can score. */
export const TEN_DIAMONDS = 23;
