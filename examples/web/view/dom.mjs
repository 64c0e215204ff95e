// Making elements: plain ones, cards, and sentences with cards in them.

import { words } from "../words/index.mjs";

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const SUITS = { d: "♦", h: "♥", s: "♠", c: "♣" };

// For each value, its pips as pairs of digits: a column from 0 to 2, and a row from 0 to 4.
const PIPS = [
  "12",
  "10 14",
  "10 12 14",
  "00 20 04 24",
  "00 20 12 04 24",
  "00 20 02 22 04 24",
  "00 20 11 02 22 04 24",
];

let faceOfValue = {};

/** Under one of the rules, the queen is the 8 and the jack the 9. */
export const setFaces = ({ queen_is_eight }) => (faceOfValue = queen_is_eight ? { 8: 9, 9: 8 } : {});

const rankOf = (card) => words.ranks[faceOfValue[parseInt(card)] ?? parseInt(card)] ?? parseInt(card);
const spoken = (card) => words.card(parseInt(card), words.suits[card.at(-1)]);

function faceOf(card) {
  const [value, suit] = [parseInt(card), card.at(-1)];
  const use = (id, x, y, size) =>
    `<use href="#${id}" x="${x - size / 2}" y="${y - size / 2}" width="${size}" height="${size}"/>`;
  const corner = `<text x="13" y="23">${rankOf(card)}</text>${use(suit, 13, 33, 13)}`;
  const pip = ([column, row]) =>
    use(suit, 34 + 16 * column, 31 + 19.5 * row, value === 1 ? 48 : 21);
  const middle =
    value <= 7
      ? PIPS[value - 1].split(" ").map(pip).join("")
      : `${use("door", 50, 70, 96)}${use(suit, 50, 55, 22)}<text class="value" x="50" y="101">${value}</text>`;
  return `<svg viewBox="0 0 100 140" aria-hidden="true">${corner}<g transform="rotate(180 50 70)">${corner}</g>${middle}</svg>`;
}

export function cardElement(card, tag = "div") {
  const made = element(tag, `card ${card.at(-1)}`);
  made.dataset.card = card;
  made.ariaLabel = spoken(card);
  if (tag === "button") made.ariaDisabled = true;
  else made.role = "img";
  made.innerHTML = faceOf(card);
  return made;
}

const CARD = /\b((?:10|[1-9])[dhsc])\b/g;

export const inWords = (text) => text.replace(CARD, spoken);

/** A text's nodes. A card in it, such as 7d, is seen as 7♦ and heard as "7 of diamonds". */
export function withCards(text) {
  return text.split(CARD).flatMap((part, index) => {
    if (index % 2 === 0) return [part];
    const seen = element("bdi", `chip ${part.at(-1)}`, rankOf(part), SUITS[part.at(-1)], "\ufe0e");
    seen.ariaHidden = true;
    return [seen, element("span", "unseen", spoken(part))];
  });
}
