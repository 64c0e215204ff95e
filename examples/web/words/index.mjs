// The languages. To add one, copy en.mjs and list it here.

import arabic from "./ar-TN.mjs";
import english from "./en.mjs";
import french from "./fr.mjs";

export const LANGUAGES = { "ar-TN": arabic, fr: french, en: english };

/** The words of the chosen language. */
export let words;

/** Chooses that language if there is one, or else the browser's, or else English. Returns its tag. */
export function chooseLanguage(wanted) {
  const like = (asked) =>
    Object.keys(LANGUAGES).find((tag) => tag.split("-")[0] === asked.split("-")[0]);
  const asked = typeof wanted === "string" ? [wanted] : [];
  const tag = [...asked, ...navigator.languages, "en"].map(like).find(Boolean);
  words = { ...LANGUAGES[tag], tag };
  return tag;
}
