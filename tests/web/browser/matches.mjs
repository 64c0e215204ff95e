// Matches for tests to start from, in the short form in which version 2 was saved.

const CARDS = Array.from({ length: 40 }, (_, at) => `${(at >> 2) + 1}${"dhsc"[at & 3]}`);

/** `top` is the starter's hand, the other hands, the table, and then any later hands. */
export function matchOf(top, moves = "", players = 2) {
  const first = top.split(/\s+/);
  const deck = [...first, ...CARDS.filter((card) => !first.includes(card))];
  return { players, target: 11, round: 0, scores: [0, 0], deck, moves: moves.match(/\S+/g) ?? [] };
}

export const CUT = matchOf("5h");

/** 7h takes 3s+4h or 3s+4c, 9d takes 4h+5s or 4c+5s, and 1c takes nothing. */
export const CHOICES = matchOf("1c 7h 9d   10h 10s 10c   3s 4h 4c 5s", "keep");

/** Ten cards lie on the table, and 8h has thirteen captures. */
export const CROWDED = matchOf(
  "10h 7s 3c   9s 5c 1s   2d 2h 2s 2c   8h 6d 4s",
  "keep 10h 9s 7s 5c 3c 1s",
);

/** A whole round, which you win 4–1. The bot lays 9h, and takes it with 1c and 2c as leftovers. */
export const ENDED = matchOf(
  `3h 6d 1h 4c 4d 2d 8d 1s 7h 10c 7d 6c 1d 7s 5h 5c 8s 4s 9s 10s 9c 2h 6s 9d 6h 10h 8h 8c 5d 5s
   4h 2s 7c 3d 10d 2c 1c 3c 9h 3s`,
  `keep 1h:1s 2d 3h 4d 6d:2d+4d 4c 7d:7h 7s:3h+4c 1d 5h 6c:1d+5h 5c 8s:8d 10s:10c 4s 9c:4s+5c 9s
   2h 9d:9s 8h 6h 8c:8h 6s:6h 10h 4h 2s:2h 5d 3d 5s:5d 7c:3d+4h 10d:10h 3s 1c 3c:3s 2c 9h`,
);

/** That round, with the bot about to play its last card. */
export const LAST_CARD = { ...ENDED, moves: ENDED.moves.slice(0, -1) };

/** Four players. You have kept 7d, which takes the whole table. */
export const FOUR = matchOf(
  "7d 10h 10s   9h 9s 9c   8h 8s 8c   6h 6s 6c   1h 1s 2h 3s",
  "keep",
  4,
);

/** Eleven cards lie on the table, and your 10h has four captures. The bot started. */
export const ELEVEN = {
  ...matchOf(
    "8h 6h 4h   7h 5h 3h   9d 9h 9s 9c   2h 1d 1s   10h 1h 1c",
    "keep 8h 7h 6h 5h 4h 3h 2h",
  ),
  round: 1,
};

/** The bot has laid 1h. Your 10h has three captures, two of them of four cards. */
export const LONG = { ...matchOf("1h 9h 9s   10h 8s 8c   2s 3c 4s 4c", "keep 1h"), round: 1 };

/** Each side has taken two sevens. */
export const TIED = matchOf("7h 1c 9h   7c 9s 9c   7d 7s 4h 10c", "keep 7h:7d 7c:7s");
