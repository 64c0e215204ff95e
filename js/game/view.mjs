// Reading a view, as an app sends it or a person types it.

import { MAX_LEGAL_MOVES } from "python:shkobba_env.engine.moves";
import { MAX_ROUND, MAX_SCORE, MISTAKEN_KEYS } from "python:shkobba_env.formats.positions";
import { HOUSE_RULES, OPTIONS } from "export:settings";
import { CUT_MOVES, without } from "./cards.mjs";
import { checkView } from "./consistency.mjs";
import { field, isObject, list, object, oneOf, refuse, shown, whole } from "./fields.mjs";
import { legalIn, whyNot } from "./legality.mjs";
import { readCard, readChoice, readMove } from "./notation.mjs";
import { MAX_SHKOBBAS, ROUND_MOVES } from "./rules.mjs";

const NEEDED_KEYS = [
  "seat", "hand", "hand_sizes", "deck_size", "scores", "shkobbas", "starter", "turn", "table", "piles",
  "last_capturer",
];

/** A checked copy of a view, with its cards and moves in their plain text form. */
export function readView(data) {
  if (!isObject(data)) refuse(`a view must be an object, not ${shown(data)}.`);
  checkKeys(data);
  const rules = rulesOf(data);
  const seat = whole(0, rules.players - 1);
  const side = (value) => (value === null ? null : whole(0, 1)(value));
  const cards = list((text) => readCard(text, rules), 0, 41);
  const moves = list((text) => readCardMove(text, rules), 0, ROUND_MOVES);
  const view = {
    rules,
    round: field(data, "round", whole(0, MAX_ROUND), 0),
    winner: field(data, "winner", side, null),
    scores: field(data, "scores", list(whole(0, MAX_SCORE), 2)),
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
  return { ...view, allowed: allowedBy(data, view) };
}

/** An app's own keys are allowed, but not one that is likely meant as an optional key of ours. */
function checkKeys(data) {
  if (data.rounds && !data.hand) refuse("this is a game record, not a view. Pass viewOf(record).");
  const missing = NEEDED_KEYS.filter((key) => data[key] === undefined).map(shown);
  const last = missing.pop();
  if (last)
    refuse(`${missing.length ? `${missing.join(", ")} and ${last} are` : `${last} is`} missing.`);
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

/** The rules of a view or a record: those that it gives, and for the others the export's. */
export function rulesOf(data) {
  return field(data, "rules", readRules, { ...HOUSE_RULES });
}

function readRules(data) {
  const names = Object.keys(OPTIONS);
  const [unknown] = without(Object.keys(object(data)), names);
  if (unknown !== undefined)
    refuse(`unknown rule ${shown(unknown)}. There are: ${names.join(", ")}.`);
  function read(name) {
    const { values, range } = OPTIONS[name];
    if (data[name] === undefined) return HOUSE_RULES[name];
    return field(data, name, range ? whole(...range) : oneOf(values));
  }
  return Object.fromEntries(names.map((name) => [name, read(name)]));
}

export function readCut(data, rules) {
  const card = field(object(data), "card", (text) => readCard(text, rules), null);
  return { card, choice: field(data, "choice", readChoice, null) };
}

function readCardMove(text, rules) {
  const move = readMove(text, rules);
  return CUT_MOVES.includes(move) ? refuse(`${move} belongs in "cut".`) : move;
}

/** The legal moves that `legal` lists, or null if it rules none out. */
function allowedBy(data, view) {
  const moves = list((text) => readMove(text, view.rules), 0, MAX_LEGAL_MOVES);
  const listed = field(data, "legal", moves, null);
  if (!listed) return null;
  const legal = legalIn(view);
  const allowed = legal.filter((move) => listed.includes(move));
  if (!allowed.length) {
    const reason = listed.length ? whyNot(view, listed[0]) : "it is empty.";
    refuse(`"legal" has no move that the rules allow: ${reason}`);
  }
  return allowed.length < legal.length ? allowed : null;
}
