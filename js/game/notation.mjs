// Reading cards and moves, as an app sends them or a person types them.

import { cardsOf, CUT_MOVES, moveOf, NUMBERS, sorted } from "./cards.mjs";
import { oneOf, refuse, shown } from "./fields.mjs";

/** Spaces, variation selectors and Unicode's format characters. Hermes has no \p{Cf}. */
const INVISIBLE = new RegExp(
  "[\\s\ufe0e\ufe0f\u00ad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u180e\u200b-\u200f" +
    "\u202a-\u202e\u2060-\u206f\ufff9-\ufffb\u{e0001}-\u{e007f}]",
  "gu",
);

const PLAIN_MOVE = /^[\ddhsc:+]{1,400}$/;

/** Text without case, spaces, invisible marks, suit symbols or Arabic-Indic digits. */
function tidy(text) {
  if (typeof text !== "string" || text.length > 400) return "";
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(INVISIBLE, "")
    .replace(/[♦♢♥♡❤♠♤♣♧]/g, (suit) => "ddhhhsscc"["♦♢♥♡❤♠♤♣♧".indexOf(suit)])
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => digit.charCodeAt(0) % 16);
}

export function readCard(text, { queen_is_eight }) {
  if (NUMBERS.has(text)) return text;
  const faces = { a: 1, k: 10, ...(queen_is_eight ? { q: 8, j: 9 } : { j: 8, q: 9 }) };
  const card = tidy(text).replace(/^[ajqk](?=.$)/, (face) => faces[face]);
  if (NUMBERS.has(card)) return card;
  refuse(`${shown(text)} is not a card. Write a value from 1 to 10 and a suit (d, h, s, c): 7d.`);
}

/** The move in its plain form, with the taken cards in order. */
export function readMove(text, rules) {
  const move = typeof text === "string" && PLAIN_MOVE.test(text) ? text : tidy(text);
  if (CUT_MOVES.includes(move)) return move;
  if (!/^[^:+]+(:[^:]+)?$/.test(move)) refuse(`${shown(text)} is not a move like 4h or 7d:3s+4h.`);
  const [card, ...taken] = cardsOf(move).map((each) => readCard(each, rules));
  if (new Set([card, ...taken]).size <= taken.length) refuse(`${shown(text)} has a card twice.`);
  return moveOf(card, sorted(taken));
}

export const readChoice = (text) => oneOf(CUT_MOVES)(typeof text === "string" ? tidy(text) : text);
