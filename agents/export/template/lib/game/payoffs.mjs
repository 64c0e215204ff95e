// What the end of a round is worth to the side to move. A payoff table has 24 rows for that side's
// points, each with 24 entries for the other's.

/** The place of ten diamonds in a payoff table, after the most points that a side can score. */
export const TEN_DIAMONDS = 23;

/** In place of a view's target: the round is played for its margin, whatever the match score. */
export const ROUND_ONLY = 0;

/** A trace of the margin in a match's payoffs, so that points still count where it is decided. */
export const MARGIN_SHARE = 0.01;
