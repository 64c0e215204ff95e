// Drawing: the cards, the scores and the words.

import { CARDS, cardsOf } from "./bot/bot.mjs";

export const $ = (selector) => document.querySelector(selector);

const FACES = { 1: "A", 8: "J", 9: "Q", 10: "K" };
const SUITS = { d: "♦", h: "♥", s: "♠", c: "♣" };
const SUIT_NAMES = { d: "diamonds", h: "hearts", s: "spades", c: "clubs" };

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

const valueOf = (card) => parseInt(card);
const rankOf = (card) => FACES[valueOf(card)] ?? valueOf(card);
const nameOf = (card) => `${rankOf(card)}${SUITS[card.at(-1)]}\ufe0e`;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function faceOf(card) {
  const [value, suit] = [valueOf(card), card.at(-1)];
  const use = (id, x, y, size) =>
    `<use href="#${id}" x="${x - size / 2}" y="${y - size / 2}" width="${size}" height="${size}"/>`;
  const corner = `<text x="13" y="23">${rankOf(card)}</text>${use(suit, 13, 33, 13)}`;
  const pip = ([column, row]) =>
    use(suit, 34 + 16 * column, 31 + 19.5 * row, value === 1 ? 48 : 21);
  const middle =
    value <= 7
      ? PIPS[value - 1].split(" ").map(pip).join("")
      : `${use("door", 50, 70, 96)}${use(suit, 50, 55, 22)}<text class="value" x="50" y="101">${value}</text>`;
  return `<svg viewBox="0 0 100 140">${corner}<g transform="rotate(180 50 70)">${corner}</g>${middle}</svg>`;
}

function cardElement(card, tag = "div") {
  const made = element(tag, `card ${card.at(-1)}`);
  made.dataset.card = card;
  made.ariaLabel = `${valueOf(card)} of ${SUIT_NAMES[card.at(-1)]}`;
  if (tag === "button") made.ariaDisabled = true;
  else made.role = "img";
  made.innerHTML = faceOf(card);
  return made;
}

const backs = (count) => Array.from({ length: count }, () => element("div", "card back"));
const shownCards = () => [...document.querySelectorAll("[data-card]")];

/** Shows a position, or a capture about to be made in it. Cards glide from where they were. */
export function draw(position, capture) {
  const { hands, table, piles, deck, cut, turn, scores } = position;
  const was = new Map(
    shownCards().map((card) => [card.dataset.card, card.getBoundingClientRect()]),
  );
  const played = capture ? cardsOf(capture).slice(0, 1) : [];
  const held = hands.map((hand) =>
    CARDS.filter((card) => hand.includes(card) && card !== played[0]),
  );
  const faceUp = cut.choice === null ? [cut.card] : [...table, ...played];

  $("#hand").replaceChildren(...held[0].map((card) => cardElement(card, "button")));
  $("#bot-hand").replaceChildren(...backs(held[1].length));
  $("#table").replaceChildren(...faceUp.map((card) => cardElement(card)));
  $("#table").classList.toggle("crowded", faceUp.length > 8);
  $("#deck").replaceChildren(...backs(Math.min(3, deck.length)));
  $("#deck").dataset.count = deck.length;
  for (const [side, pile] of piles.entries()) {
    $(`#pile-${side}`).replaceChildren(...pile.slice(-4).map((card) => cardElement(card)));
    $(`#pile-${side}`).dataset.count = pile.length;
    $(`#score-${side}`).textContent = scores[side];
    $(`#seat-${side}`).classList.toggle("to-move", turn === side);
  }
  showRound(position);
  $("#race").replaceChildren(...scoreRows(position));
  mark(capture ? cardsOf(capture) : []);

  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const botsCard = played[0] ?? cardsOf(position.moves.at(-1) ?? "")[0];
  for (const card of shownCards()) {
    const source = card.dataset.card === botsCard ? "#bot-hand" : "#deck";
    const from = was.get(card.dataset.card) ?? $(source).getBoundingClientRect();
    const to = card.getBoundingClientRect();
    const shift = (start, size) => from[start] + from[size] / 2 - to[start] - to[size] / 2;
    const translate = `${shift("x", "width")}px ${shift("y", "height")}px`;
    card.animate({ translate: [translate, "0 0"] }, { duration: 380, easing: "ease-out" });
  }
}

/** Lights up these cards, and no others. */
export function mark(cards) {
  for (const card of shownCards())
    card.classList.toggle("marked", cards.includes(card.dataset.card));
}

export function showRound({ round, rules }) {
  $("#round").textContent = `Round ${round + 1}, to ${rules.target}`;
}

export function say(text) {
  $("#message").textContent = text;
}

/** A move in words: as done by someone, or else as advice. */
export function describe(move, { cut }, who) {
  const [advice, past, rest] = (() => {
    if (move === "keep") return ["keep", "kept", nameOf(cut.card)];
    if (move === "throw") return ["throw", "threw", nameOf(cut.card)];
    const [card, ...taken] = cardsOf(move).map(nameOf);
    return taken.length
      ? ["take", "took", `${taken.join(" + ")} with ${card}`]
      : ["lay", "laid", card];
  })();
  return `${who ? `${who} ${past}` : advice} ${rest}.`;
}

/** A button for the cut or for one of several captures. */
export function button(move, onclick) {
  const taken = cardsOf(move).slice(1);
  const made = element("button", "choice", taken.map(nameOf).join(" + ") || move);
  made.dataset.move = move;
  made.onclick = onclick;
  made.onfocus = made.onpointerenter = () => mark(cardsOf(move));
  return made;
}

export function celebrate(yours) {
  const sparks = Array.from({ length: yours ? 24 : 0 }, (_, index) => {
    const spark = element("i", "");
    spark.style.cssText = `--turn: ${index / 24}turn; --far: ${9 + (index % 3) * 4}rem`;
    return spark;
  });
  const word = Object.assign(element("b", "", "شكبّة"), { lang: "ar" });
  const text = element("p", "", word, yours ? "Shkobba!" : "Shkobba for the bot");
  const banner = element("div", yours ? "cheer" : "cheer theirs", ...sparks, text);
  $("#felt").append(banner);
  setTimeout(() => banner.remove(), 1500);
}

/** A row for each category. With a result, whoever won its point is marked. */
function scoreRows({ piles, shkobbas }, result) {
  const count = (pattern) => piles.map((pile) => pile.filter((card) => pattern.test(card)).length);
  const [sevens, sixes] = [count(/7/), count(/6/)];
  const bySixes = sevens.every((held) => held === 2);
  const categories = [
    ["karta", "Karta", "cards", count(/./)],
    ["dinari", "Dinari", "diamonds", count(/d/)],
    ["hayya", "Hayya", nameOf("7d"), count(/7d/)],
    ["barmila", "Barmila", bySixes ? "sixes" : "sevens", bySixes ? sixes : sevens],
    ["shkobbas", "Shkobbas", "sweeps", shkobbas],
  ];
  return categories.map(([key, name, what, counts]) => {
    const cells = counts.map((number, side) => {
      const points = key === "shkobbas" ? number : Number(result?.[key] === side);
      const scored = result?.ten_diamonds === null && points > 0;
      const lead = number > counts[1 - side] ? "ahead" : "";
      return element("td", lead, number, scored ? element("ins", "", `+${points}`) : "");
    });
    return element("tr", "", element("th", "", name, element("small", "", what)), ...cells);
  });
}

/** Shows how a round was scored, until the player goes on. */
export function showResult(position, { result, scores, winner }) {
  const outcome = ["You win the match!", "The bot wins the match"][winner];
  const title = outcome ?? `Round ${position.round + 1}: ${result.points.join("–")}`;
  $("#result h2").textContent = result.ten_diamonds === null ? title : `Ten diamonds! ${title}`;
  $("#result tbody").replaceChildren(...scoreRows(position, result));
  for (const [side, score] of scores.entries()) $(`#total-${side}`).textContent = score;
  $("#result button").textContent = outcome ? "Play again" : "Next round";
  $("#result").showModal();
  return new Promise((resolve) => ($("#result").onclose = resolve));
}
