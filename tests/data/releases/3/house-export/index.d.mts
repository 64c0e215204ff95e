// The types of index.mjs, written by `shkobba export`.

import type { Assessment as Judged, Level as DialLevel, Move, View } from "./bot.mjs";

export type { Card, Move, Position, RoundResult, Rules, View } from "./bot.mjs";
export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt } from "./bot.mjs";
export { STRENGTHS } from "./bot.mjs";

export type Level = DialLevel | "expert";

export interface Options {
  /** The default is "hard". Give this or `strength`. */
  level?: Level;
  /** From 0, which a beginner beats, to 100, which is "hard". */
  strength?: number;
  /** How long "expert" may search for a move. The default is 1000, unless `worlds` is given. */
  milliseconds?: number;
  /** The most deals of the unseen cards that "expert" plays out. With neither limit, 288. */
  worlds?: number;
  /** In place of Math.random. */
  random?: () => number;
}

/** A fact about a move that follows from the view. Later exports may add codes. */
export type Reason =
  | "ten_diamonds" // wins the match with all ten; it is then the only code
  | "wins_match" // the side can force the win in this round
  | "shkobba" // makes a shkobba
  | "takes_hayya" // takes the seven of diamonds
  | "wins_barmila" // makes that point certain
  | "wins_dinari" // the same
  | "wins_karta" // the same
  | "takes_seven" // takes another seven
  | "takes_diamond" // takes another diamond
  | "keeps_last_capture" // the side can force the last capture, and so gets the leftovers
  | "leaves_no_capture" // leaves the next seat nothing to take
  | "avoids_sweep" // leaves it no shkobba, where another move might
  // The advised move gets the following, up to "rated_best", if it has none of those above.
  | "only_move" // there is no other, apart from a change of plain suits
  | "takes_most" // no move takes more cards
  | "takes_cards" // any other capture
  | "nothing_to_take" // no move captures
  | "least_sweep_risk" // no move leaves less chance of a shkobba, and some leave more
  | "least_capture_risk" // the same for a capture
  | "keeps_capture" // a card that stays in the hand could take from the table that is left
  | "keeps_scoring_card" // keeps a diamond or a seven off the table
  | "keeps_high_card" // keeps a cut card of 6 or more
  | "draws_another" // throws the cut card, and is the first who may take it
  | "rated_best" // no other reason holds
  | "leaves_hayya" // leaves the seven of diamonds on the table
  | "leaves_sweep"; // leaves the next seat a shkobba, with the chance `sweep_chance`

/** Every code, in the order in which a move lists them. */
export const REASONS: readonly Reason[];

export type AssessedMove = Judged["moves"][number] & {
  /** The advised move has at least one in its favour. Another may have none. */
  reasons: Reason[];
  /** That the next seat can answer with a shkobba, if the unseen cards lie at random. */
  sweep_chance: number;
};

export interface Assessment extends Judged {
  moves: AssessedMove[];
}

export interface Bot {
  /** The move for a view. These options override the bot's. A bad view rejects with a ViewError. */
  choose(view: View, options?: Options): Promise<Move>;
  /** What "hard" thinks of a view, for hints; or "expert", if these options name it. */
  assess(view: View, options?: Options): Promise<Assessment>;
}

/** It fetches nothing. It throws if an option is bad, or if this export needs `loadBot`. */
export function createBot(options?: Options): Bot;

/** The levels that `createBot` plays. There are none if this export needs `loadBot`. */
export const LEVELS: readonly Level[];
