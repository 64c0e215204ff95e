// The types of index.mjs, written by `shkobba export`.

import type { Assessment as Judged, Level as DialLevel, Move, View } from "./bot.mjs";

export type { Card, Move, Position, RoundResult, Rules, View } from "./bot.mjs";
export { CARDS, cardsOf, legalMoves, playCard, roundResult, ViewError, winnerAt } from "./bot.mjs";

export type Level = DialLevel | "expert";

export interface Options {
  /** The default is "hard". Give this or `strength`. */
  level?: Level;
  /** From 0, which a beginner beats, to 100, which is "hard". */
  strength?: number;
  /** The most time that "expert" searches for a move. The default is 100, unless `worlds` is given. */
  milliseconds?: number;
  /** The most deals of the unseen cards that "expert" plays out. */
  worlds?: number;
  /** In place of Math.random. */
  random?: () => number;
}

export type Assessment = Judged;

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
