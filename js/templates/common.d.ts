/** A value from 1 to 10 and a suit (d, h, s, c): "7d". In what you pass, A, J, Q and K may stand
 * for 1, {{ "9, 8" if contents.rules.queen_is_eight else "8, 9" }} and 10; the rule `queen_is_eight` says which of J and Q is 8. Answers are in numbers. */
export type Card = string;

/** "4h" (the card stays), "7d:3s+4h" (a capture), "keep" or "throw". */
export type Move = string;

/** Wherever one is left out, it is as in `BOT.rules`. */
export interface Rules {
{% for option in options %}
  /** {{ option.wanted | capitalize }}. The default is {{ contents.rules[option.name] | tojson }}. */
  {{ option.name }}?: {{ "boolean" if option.is_switch else "number" }};
{% endfor %}
}

/** Which bot this is, for an app's logs. */
export const BOT: {
  /** The name and the version are the package's. */
  readonly name: string;
  readonly version: string;
  /** Of its networks and settings. Two exports of one agent have the same. */
  readonly digest: string;
  /** The rules that it was exported with. */
  readonly rules: Readonly<Required<Rules>>;
};

/** A match, finished or not. Seat `s` belongs to side `s % 2`. Your own keys are ignored. */
export interface GameRecord {
  /** Always 1. */
  version: number;
  rules?: Rules | null;
  /** A name for each seat. */
  players?: readonly string[] | null;
  /** The seat that starts the first round, by default 0. The next seat starts each later one. */
  starter?: number | null;
  starting_scores?: readonly number[] | null;
  /** Only the last may be unfinished, or wait for the choice at its cut. */
  rounds: (RoundRecord | { cut: { card: Card; choice?: null } })[];
  /** A side. It is checked, if given. */
  winner?: number | null;
}

export interface RoundRecord {
  /** The choice is "keep" or "throw". Without the rule `cut`, leave it all out. */
  cut?: { card: Card | null; choice: Move } | null;
  /** The first four cards, with a thrown cut card. */
  table: Card[];
  /** For each deal so far, each seat's three cards, with a kept cut card; or null, if unknown. */
  deals: (Card[] | null)[][];
  /** In order, without the cut. */
  moves: Move[];
  /** By side, once the round is over. They are checked, if given. */
  points?: number[] | null;
}

/** The view of the seat that moves next. A record that breaks the rules throws a ViewError. */
export function viewOf(record: GameRecord): View & { legal: Move[] };

/** A record, checked as by `viewOf`, also where no move is left. */
export function replay(record: GameRecord): Replay;

export interface Replay {
  rules: Required<Rules>;
  /** By side, after the finished rounds. */
  scores: number[];
  winner: number | null;
  /** Each one's result, which is null until it is over, and the scores after it. */
  rounds: { result: RoundResult | null; scores: number[] }[];
  /** Each move, the cuts too, with the position before it. `round` counts from 0. */
  turns: { round: number; seat: number; move: Move; position: Position<null> }[];
  /** Where the record stops. */
  position: Position<null>;
}

/** What the seat to move may know. */
export interface View {
  rules?: Rules | null;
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
  /** The bot keeps to these moves. At least one must be legal by its own rules too. */
  legal?: readonly Move[] | null;
  /** As the options of these names. A call's options override them. */
  level?: Level | null;
  strength?: number | null;
}

export interface Assessment {
  /** The likeliest move. */
  move: Move;
  /** That this side wins the match, from 0 to 1. */
  chance: number;
  /** The legal moves, but only one of those that differ just in hearts, spades and clubs. */
  moves: AssessedMove[];
}

/** Give one of the two. A bad one rejects with a RangeError. */
export interface Difficulty {
  level?: Level;
  /** From 0, which a beginner beats, to 100, which is "hard", in even steps. */
  strength?: number;
}

export interface Cancellation {
  /** An AbortSignal. Once it is aborted, the call rejects with its reason. */
  signal?: { readonly aborted: boolean; readonly reason?: unknown };
}

/** The message names the cause. */
export class ViewError extends Error {
  /** "not_to_move" is for another seat's turn, or a finished round or match. */
  code: "bad_view" | "not_to_move";
}

/** The levels that this entry plays. `createBot` has none if the export needs `loadBot`. */
export const LEVELS: readonly Level[];

/** Each level's point on the dial. */
export const STRENGTHS: Readonly<Record<"easy" | "medium" | "hard", number>>;

// The rules, for an app that has none of its own. They check no more than that a card is one.

/** In a replay, `Hidden` is null, for a card that the record leaves out. */
export interface Position<Hidden = never> {
  rules: Rules;
  turn: number;
  /** By seat. */
  hands: (Card | Hidden)[][];
  deck: (Card | Hidden)[];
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

/** Every card move of a hand. The rules say which of J and Q is 8. */
export function legalMoves(hand: readonly Card[], table: readonly Card[], rules?: Rules): Move[];

/** The position after a legal card move, with the leftovers given out. It does not deal. */
export function playCard<P extends Position<null>>(position: P, move: Move): P;

/** Null until the round is over. */
export function roundResult(position: Position<null>): RoundResult | null;

/** The side that has won the match with these scores, or null. `winBy` is the rule `win_by`. */
export function winnerAt(scores: readonly number[], target?: number, winBy?: number): number | null;
