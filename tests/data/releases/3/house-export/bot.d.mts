// The types of bot.mjs, written by `shkobba export`. Its "hard" does not search the fifth deal.

/** A value from 1 to 10 and a suit (d, h, s, c): "7d". In a view, A, J, Q and K may stand
 * for 1, 8, 9 and 10; with the rule `queen_is_eight`, Q is 8 and J is 9. Answers are in numbers. */
export type Card = string;

/** "4h" (the card stays), "7d:3s+4h" (a capture), "keep" or "throw". */
export type Move = string;

export type Level = "easy" | "medium" | "hard";

export interface Rules {
  /** 2 or 4. The default is 2. */
  players: number;
  /** From 1 to 51. The default is 21. */
  target: number;
  /** True or false. The default is true. */
  last_card_shkobba: boolean;
  /** True or false. The default is true. */
  cut_shown: boolean;
  /** True or false. The default is true. */
  ten_diamonds_wins: boolean;
  /** 1 or 2. The default is 2. */
  win_by?: number;
  /** True or false. The default is false. */
  cut?: boolean;
  /** True or false. The default is true. */
  queen_is_eight?: boolean;
}

/** What the seat to move may know. Seat `s` belongs to side `s % 2`. */
export interface View {
  /** Those left out have the defaults that README.md gives. */
  rules?: Partial<Rules> | null;
  seat: number;
  turn: number;
  starter: number;
  hand: readonly Card[];
  table: readonly Card[];
  /** By side. */
  piles: readonly (readonly Card[])[];
  /** By side: the match score before this round. */
  scores: readonly number[];
  /** By side, in this round. */
  shkobbas: readonly number[];
  last_capturer: number | null;
  /** By seat. */
  hand_sizes: readonly number[];
  deck_size: number;
  /** Needed only at the cut, where `choice` is null. Without the rule `cut`, leave it out. */
  cut?: { card: Card | null; choice: "keep" | "throw" | null } | null;
  /** This round's card moves, oldest first. The latest ones are enough, and so is none. */
  moves?: readonly Move[] | null;
  round?: number | null;
  winner?: number | null;
  /** Ignored. */
  legal?: readonly Move[] | null;
}

export interface Assessment {
  /** What `hard` plays. */
  move: Move;
  /** That this side wins the match, from 0 to 1. */
  chance: number;
  /** The legal moves, but only one of those that differ just in hearts, spades and clubs. */
  moves: {
    move: Move;
    probability: number;
    /** Roughly in points. It is NaN before the last deal if the model gives no values. */
    value: number;
  }[];
}

export interface Bot {
  /** The move for a view. A bad view rejects with a ViewError. */
  choose(view: View, options?: Difficulty): Promise<Move>;
  /** What `hard` thinks of a view, for hints. */
  assess(view: View): Promise<Assessment>;
  /** Free the model's memory. */
  release(): Promise<void>;
}

/** The module of onnxruntime-web, or of another runtime with its API. */
export interface Runtime {
  InferenceSession: { create(model: any): Promise<unknown> };
  Tensor: unknown;
}

/** Give one of the two. A bad one rejects with a RangeError. */
export interface Difficulty {
  level?: Level;
  /** From 0, which a beginner beats, to 100, which is "hard", in even steps. */
  strength?: number;
}

/** The difficulty is for a `choose` that names none. The default is "hard". */
export interface Options extends Difficulty {
  /** In place of Math.random. "hard" uses it only in the last deal of four players. */
  random?: () => number;
}

/** `model` is the URL of policy.onnx (in Node, its path or a `file:` URL) or its bytes. */
export function loadBot(
  ort: Runtime,
  model: string | URL | Uint8Array | ArrayBuffer,
  options?: Options,
): Promise<Bot>;

/** The message names the cause. */
export class ViewError extends Error {
  /** "not_to_move" is for another seat's turn, or a finished match. */
  code: "bad_view" | "not_to_move";
}

/** The levels that this export plays. */
export const LEVELS: readonly Level[];

/** Each level's point on the dial. */
export const STRENGTHS: Readonly<Record<Level, number>>;

// The rules, for an app that has none of its own. They trust their input.

export interface Position {
  rules: Rules;
  turn: number;
  /** By seat. */
  hands: Card[][];
  deck: Card[];
  table: Card[];
  piles: Card[][];
  shkobbas: number[];
  last_capturer: number | null;
}

/** `points` and `shkobbas` are by side. The rest are the side that won them, or null. */
export interface RoundResult {
  points: number[];
  shkobbas: number[];
  karta: number | null;
  dinari: number | null;
  hayya: number | null;
  barmila: number | null;
  /** That side has won the match. */
  ten_diamonds: number | null;
}

export const CARDS: readonly Card[];

/** The card that a move plays, then those that it takes. */
export function cardsOf(move: Move): Card[];

/** Every card move of a hand. */
export function legalMoves(hand: readonly Card[], table: readonly Card[]): Move[];

/** The position after a legal card move, with the leftovers given out. It does not deal. */
export function playCard<P extends Position>(position: P, move: Move): P;

/** Null until the round is over. */
export function roundResult(position: Position): RoundResult | null;

/** The side that has won the match with these scores, or null. `winBy` is the rule `win_by`. */
export function winnerAt(scores: readonly number[], target: number, winBy?: number): number | null;
