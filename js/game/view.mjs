// Reading a view, as an app sends it or a person types it.

import { MISTAKEN_KEYS } from "python:shkobba_env.formats.positions";
import { OPTIONS } from "export:settings";
import { cardsOf, CUT_MOVES, moveOf, NUMBERS, without } from "./cards.mjs";
import { checkView } from "./consistency.mjs";
import { field, isObject, list, oneOf, refuse, shown, whole } from "./fields.mjs";
import { MAX_SHKOBBAS, ROUND_MOVES } from "./rules.mjs";

const NEEDED_KEYS = [
  "seat", "hand", "hand_sizes", "deck_size", "scores", "shkobbas", "starter", "turn", "table", "piles",
  "last_capturer",
];

/** A checked copy of a view, with its cards and moves in their plain text form. */
export function readView(data) {
  if (!isObject(data)) refuse(`a view must be an object, not ${shown(data)}.`);
  checkKeys(data);
  const rules = field(data, "rules", readRules, readRules({}));
  const seat = whole(0, rules.players - 1);
  const side = (value) => (value === null ? null : whole(0, 1)(value));
  const cards = list((text) => readCard(text, rules), 0, 41);
  const moves = list((text) => readMove(text, rules), 0, ROUND_MOVES);
  const view = {
    rules,
    round: field(data, "round", whole(0, 1_000_000), 0),
    winner: field(data, "winner", side, null),
    scores: field(data, "scores", list(whole(0, 10_000), 2)),
    shkobbas: field(data, "shkobbas", list(whole(0, MAX_SHKOBBAS), 2)),
    starter: field(data, "starter", seat),
    turn: field(data, "turn", seat),
    seat: field(data, "seat", seat),
    cut: field(data, "cut", (cut) => readCut(cut, rules), null),
    hand: field(data, "hand", cards),
    table: field(data, "table", cards),
    piles: field(data, "piles", list(cards, 2)),
    last_capturer: field(data, "last_capturer", side),
    moves: field(data, "moves", moves, []),
    hand_sizes: field(data, "hand_sizes", list(whole(0, 3), rules.players)),
    deck_size: field(data, "deck_size", whole(0, 40)),
  };
  checkView(view);
  return view;
}

/** An app's own keys are allowed, but not one that is likely meant as an optional key of ours. */
function checkKeys(data) {
  const missing = NEEDED_KEYS.filter((key) => data[key] === undefined).map(shown);
  const last = missing.pop();
  if (last) refuse(`${missing.length ? `${missing.join(", ")} and ${last} are` : `${last} is`} missing.`);
  for (const key of Object.keys(data)) {
    const spelling = key.toLowerCase().replace(/[_-]/g, "");
    for (const meant in MISTAKEN_KEYS) {
      if (data[meant] !== undefined || data[key] == null) continue;
      if (!MISTAKEN_KEYS[meant].includes(spelling)) continue;
      refuse(
        `${shown(key)} would be ignored. Did you mean "${meant}"? ` +
          `If ${shown(key)} is your own key, give "${meant}" too, even as null.`,
      );
    }
  }
}

function readRules(data) {
  if (!isObject(data)) refuse(`expected an object, not ${shown(data)}.`);
  const names = Object.keys(OPTIONS);
  const [unknown] = without(Object.keys(data), names);
  if (unknown !== undefined)
    refuse(`unknown rule ${shown(unknown)}. There are: ${names.join(", ")}.`);
  // Python writes every rule but those with a `standard` value, which it leaves out at that value.
  const isWhole = names.every((name) => data[name] !== undefined || "standard" in OPTIONS[name]);
  function read(name) {
    const { default: exported, standard, values, range } = OPTIONS[name];
    if (data[name] === undefined) return isWhole ? standard : exported;
    return field(data, name, range ? whole(...range) : oneOf(values));
  }
  return Object.fromEntries(names.map((name) => [name, read(name)]));
}

function readCut(data, rules) {
  if (!isObject(data)) refuse(`expected an object, not ${shown(data)}.`);
  const choice = (text) => oneOf(CUT_MOVES)(typeof text === "string" ? tidy(text) : text);
  const card = (text) => readCard(text, rules);
  return { card: field(data, "card", card, null), choice: field(data, "choice", choice, null) };
}

/** Spaces, variation selectors and Unicode's format characters. Hermes has no \p{Cf}. */
const INVISIBLE = new RegExp(
  "[\\s\ufe0e\ufe0f\u00ad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u180e\u200b-\u200f" +
    "\u202a-\u202e\u2060-\u206f\ufff9-\ufffb\u{e0001}-\u{e007f}]",
  "gu",
);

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

function readCard(text, { queen_is_eight }) {
  if (NUMBERS.has(text)) return text;
  const faces = { a: 1, k: 10, ...(queen_is_eight ? { q: 8, j: 9 } : { j: 8, q: 9 }) };
  const card = tidy(text).replace(/^[ajqk](?=.$)/, (face) => faces[face]);
  if (NUMBERS.has(card)) return card;
  refuse(`${shown(text)} is not a card. Write a value from 1 to 10 and a suit (d, h, s, c): 7d.`);
}

function readMove(text, rules) {
  const move = tidy(text);
  if (CUT_MOVES.includes(move)) refuse(`${move} belongs in "cut".`);
  if (!/^[^:+]+(:[^:]+)?$/.test(move)) refuse(`${shown(text)} is not a move like 4h or 7d:3s+4h.`);
  const [card, ...taken] = cardsOf(move).map((each) => readCard(each, rules));
  if (new Set([card, ...taken]).size <= taken.length) refuse(`${shown(text)} has a card twice.`);
  return moveOf(card, taken);
}
