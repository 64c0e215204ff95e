// Reading a line of JSON within the limits that `shkobba bot` has.

import { MAX_CHARACTERS, MAX_DEPTH } from "python:shkobba_env.formats.json_input";
import { shown } from "./fields.mjs";

/** JSON.parse lets a repeated key through, and a number too large to hold. This does not. */
export function parseLine(text) {
  if (typeof text !== "string") throw new TypeError(`a line must be text, not ${shown(text)}.`);
  if (text.length > MAX_CHARACTERS) throw new RangeError(`a line may have ${MAX_CHARACTERS} characters.`);
  const keys = []; // Those seen so far, for each object or list that is open.
  let quote = -1; // Where the latest string began.
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (inString) {
      if (mark === "\\") at++;
      else inString = mark !== '"';
    } else if (mark === '"') {
      inString = true;
      quote = at;
    } else if (mark === "{" || mark === "[") {
      if (keys.push(new Set()) > MAX_DEPTH) throw new RangeError(`JSON may be ${MAX_DEPTH} deep.`);
    } else if (mark === "}" || mark === "]") {
      keys.pop();
    } else if (mark === ":" && keys.length && quote >= 0) {
      const [key, seen] = [JSON.parse(text.slice(quote, at)), keys[keys.length - 1]];
      if (seen.has(key)) throw new SyntaxError(`the key ${shown(key)} is there twice.`);
      seen.add(key);
    }
  }
  return JSON.parse(text.replace(/^\ufeff/, ""), (_, value) => {
    if (value === Infinity || value === -Infinity) throw new RangeError("a number is too large.");
    return value;
  });
}
