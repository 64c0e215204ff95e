// What outlasts a reload: { version, language, level, match }, as JSON in localStorage.

import { CARDS } from "./bot/index.mjs";
import { positionOf, withMove, withRound } from "./match.mjs";

const KEY = "shkobba";
const VERSION = 3;

/** Versions 1 and 2 held only the round in play, under these rules. Version 1 had two players. */
const FORMER_RULES = {
  last_card_shkobba: true,
  cut_shown: true,
  ten_diamonds_wins: true,
  win_by: 1,
  cut: true,
  queen_is_eight: false,
};

function asRecord({ players = 2, target, round, scores, deck, moves }) {
  const rules = { ...FORMER_RULES, players, target };
  const start = { starter: round % players, first_round: round, starting_scores: scores };
  return moves.reduce(withMove, withRound({ version: 1, rules, ...start, rounds: [] }, deck));
}

/** Any record may leave cards out. The page must know them all, to deal them. */
function checked(match) {
  const { table, deals } = match.rounds.at(-1);
  const cards = [...table, ...deals.flat(2)];
  const isWhole = cards.length === 40 && CARDS.every((card) => cards.includes(card));
  const counts = [match.starter, match.first_round, ...(match.starting_scores ?? [])];
  if (!isWhole || !counts.every((count) => Number.isInteger(count) && count >= 0))
    throw new Error("This is not a match.");
  return { ...match, rules: positionOf(match).rules };
}

let known = null; // The text that this tab last read or wrote.

/** A browser may refuse its storage, or have none left. The match then goes on unsaved. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const read = () => withStorage((storage) => storage.getItem(KEY));

/** What was saved. Text that is damaged, or of a later version, is put aside as `unreadable`. */
export function load() {
  known = read();
  if (known === null) return {};
  let settings = {};
  try {
    const { version, language, level, match } = JSON.parse(known);
    if (![1, 2, VERSION].includes(version)) throw new Error(`Version ${version} is unknown.`);
    settings = { language, level };
    return { ...settings, match: checked(version === VERSION ? match : asRecord(match)) };
  } catch (error) {
    console.warn(`The saved match is now in localStorage["${KEY}.unreadable"].`, error);
    withStorage((storage) => storage.setItem(`${KEY}.unreadable`, known));
    return { ...settings, unreadable: true };
  }
}

/** What was just read is not written back: another tab's next move may be on its way. */
export function save(state) {
  const text = JSON.stringify({ version: VERSION, ...state });
  if (text === known) return;
  withStorage((storage) => storage.setItem(KEY, text));
  known = read();
}

export const savedByAnotherTab = () => read() !== known;
