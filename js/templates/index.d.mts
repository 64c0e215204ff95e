// The types of the package, written by `shkobba export`.

export type Level = "easy" | "medium" | "hard" | "expert";

/** It fetches nothing. It throws if an option is bad, or if this export needs `loadBot`. */
export function createBot(options?: Options): Bot;

/** With no level or strength, it plays as the agent that was exported. */
export interface Options extends Difficulty, Cancellation {
  /** How long "expert" may search for a move. The default is 1000, unless `worlds` is given. */
  milliseconds?: number;
  /** The most deals of the unseen cards that "expert" plays out. With neither limit, {{ contents.levels.expert.budget.count }}. */
  worlds?: number;
  /** In place of Math.random. */
  random?: () => number;
}

export interface Bot {
  /** The move for a view. These options override the bot's. A bad view rejects with a ViewError. */
  choose(view: View, options?: Options): Promise<Move>;
  /** What "hard" thinks of a view, for hints; or "expert", if these options name it. */
  assess(view: View, options?: Options): Promise<Assessment>;
  /** How a player has played in one game or many. `seat` is a number, or a name in `players`. */
  review(
    records: GameRecord | readonly GameRecord[],
    options: { seat: number | string } & Cancellation,
  ): Promise<Review>;
}

/** A figure is null where the records give nothing to go by. */
export interface Review {
  /** Each of the player's moves whose hand is known, the cuts and forced moves too. */
  moves: {
    /** Both count from 0. */
    record: number;
    round: number;
    move: Move;
    /** The better move, or else the same. */
    best: Move;
    /** In points of the round. */
    loss: number;
    label: "inaccuracy" | "mistake" | "blunder" | null;
  }[];
  /** The points lost a round. */
  loss: number | null;
  /** The share of choices that were "hard"'s, from 0 to 1. It is no proof of cheating. */
  agreement: number | null;
  /** The player's place on the dial, with a 95% interval. */
  strength: { estimate: number | null; low: number; high: number };
}

export interface AssessedMove {
  move: Move;
  probability: number;
  /** Roughly in points. */
  value: number;
  /** The advised move has at least one in its favour. Another may have none. */
  reasons: Reason[];
  /** That the next seat can answer with a shkobba, if the unseen cards lie at random. */
  sweep_chance: number;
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
  | "only_move" // there is no other
  | "equal_moves" // the others differ from it only in plain suits
  | "takes_most" // no move takes more cards, and karta is still open
  | "takes_cards" // any other capture
  | "nothing_to_take" // no move captures
  | "least_sweep_risk" // no move leaves less chance of a shkobba, and some leave more
  | "least_capture_risk" // the same for a capture
  | "keeps_capture" // a card that stays in the hand could take from the table that is left
  | "keeps_scoring_card" // keeps a diamond or a seven off the table
  | "keeps_high_card" // keeps a cut card of 6 or more, or with nothing to capture, lays a lower card
  | "draws_another" // throws the cut card, and is the first who may take it
  | "rated_best" // no other reason tells it from the other moves
  | "leaves_hayya" // leaves the seven of diamonds on the table
  | "leaves_sweep"; // leaves the next seat a shkobba, with the chance `sweep_chance`

/** Every code, in the order in which a move lists them. */
export const REASONS: readonly Reason[];

{% include "common.d.ts" %}
