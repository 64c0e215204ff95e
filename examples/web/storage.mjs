// What outlasts a reload: { version, language, level, match }, as JSON in localStorage.

import { positionOf } from "./match.mjs";

const KEY = "shkobba";
const VERSION = 2;

/** Version 1 had only matches of two players. */
const migrated = (saved) =>
  saved.version === 1 ? { ...saved, version: 2, match: { players: 2, ...saved.match } } : saved;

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
    const { version, language, level, match } = migrated(JSON.parse(known));
    if (version !== VERSION) throw new Error(`Version ${version} is unknown.`);
    settings = { language, level };
    positionOf(match);
    return { ...settings, match };
  } catch (error) {
    console.warn(`The saved match is now in localStorage["${KEY}.unreadable"].`, error);
    withStorage((storage) => storage.setItem(`${KEY}.unreadable`, known));
    return { ...settings, unreadable: true };
  }
}

export function save(state) {
  withStorage((storage) => storage.setItem(KEY, JSON.stringify({ version: VERSION, ...state })));
  known = read();
}

export const savedByAnotherTab = () => read() !== known;
