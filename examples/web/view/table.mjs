// Drawing the table, and telling what happens on it.

import { CARDS, cardsOf } from "../bot/index.mjs";
import { atCut, roleOf, YOU } from "../match.mjs";
import { words } from "../words/index.mjs";
import { $, all, cardElement, element, inWords, setFaces, withCards } from "./dom.mjs";
import { leftoversOf, scoreRows } from "./scores.mjs";

/** Puts the page's fixed text into the chosen language, for a match under these rules. */
export function translate(rules) {
  setFaces(rules);
  Object.assign(document.documentElement, { lang: words.tag, dir: words.direction });
  for (const each of all("[data-word]")) each.textContent = words[each.dataset.word];
  for (const each of all("[data-label]")) each.ariaLabel = words[each.dataset.label];
  for (const each of all("[data-side]")) each.textContent = words.sides[rules.players][each.dataset.side];
  for (const each of all("#new button[value]")) each.textContent = words.playTo(each.value);
  for (const each of all("#languages button")) each.ariaPressed = each.lang === words.tag;
  const lines = words.howToPlay(rules).map((line) => element("li", "", ...withCards(line)));
  $("#rules ul").replaceChildren(...lines);
}

const backs = (count) => Array.from({ length: count }, () => element("div", "card back"));

/** Shows a position, or a capture about to be made in it. Cards glide from where they were. */
export function draw(position, capture) {
  const { hands, table, piles, deck, cut, turn, scores, round, rules, last } = position;
  const boxOf = (node) => node.getBoundingClientRect();
  const was = new Map(all("[data-card]").map((card) => [card.dataset.card, boxOf(card)]));
  const played = capture ? cardsOf(capture).slice(0, 1) : [];
  const held = hands.map((hand) =>
    CARDS.filter((card) => hand.includes(card) && card !== played[0]),
  );
  const faceUp = atCut(position) ? [cut.card].filter(Boolean) : [...table, ...played];

  if ($("#hand").contains(document.activeElement)) $("#hand").focus();
  $("#hand").replaceChildren(...held[YOU].map((card) => cardElement(card, "button")));
  $("#bots").replaceChildren(...held.slice(1).map((hand, at) => botAt(at + 1, hand, position, capture)));
  $("#table").replaceChildren(...faceUp.map((card) => cardElement(card)));
  $("#table").style.setProperty("--fit", widthToFit(faceUp.length));
  $("#deck").replaceChildren(...backs(Math.min(3, deck.length)));
  $("#deck").dataset.count = deck.length;
  $("#deck").ariaLabel = words.deckHolds(deck.length);
  for (const [side, pile] of piles.entries()) {
    $(`#pile-${side}`).replaceChildren(...pile.slice(-4).map((card) => cardElement(card)));
    $(`#pile-${side}`).dataset.count = pile.length;
    $(`#score-${side}`).replaceChildren(
      `${scores[side]}`,
      element("small", "", `/${rules.target}`),
    );
    $(`#seat-${side}`).classList.toggle("to-move", turn % 2 === side);
  }
  $("#round").textContent = words.round(round + 1, rules.target);
  $("#race").replaceChildren(...scoreRows(position));
  mark(capture ? cardsOf(capture) : []);

  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const botsCard = played[0] ?? cardsOf(last?.move ?? "")[0];
  const mover = capture ? turn : last?.seat;
  for (const card of all("[data-card]")) {
    const source = card.dataset.card === botsCard && mover ? `#bot-${mover}` : "#deck";
    const [from, to] = [was.get(card.dataset.card) ?? boxOf($(source)), boxOf(card)];
    const shift = (start, size) => from[start] + from[size] / 2 - to[start] - to[size] / 2;
    const translate = `${shift("x", "width")}px ${shift("y", "height")}px`;
    card.animate({ translate: [translate, "0 0"] }, { duration: 380, easing: "ease-out" });
  }
}

/** A bot's hand, face down. With four players it has its name, and the last card that it played. */
function botAt(seat, hand, position, capture) {
  const { rules, starter, turn, moves } = position;
  const role = roleOf(seat, position);
  const bot = element("div", turn === seat ? "bot to-move" : "bot", element("div", "hand", ...backs(hand.length)));
  Object.assign(bot, { id: `bot-${seat}`, role: "img", ariaLabel: words.holds(words.seats[role], hand.length) });
  if (rules.players === 2) return bot;

  bot.append(element("span", "name", words.seats[role]));
  const move = [...moves, capture].findLast((each, at) => each && (starter + at) % rules.players === seat);
  if (!move) return bot;
  const [card, ...taken] = cardsOf(move);
  const count = taken.length ? element("small", "", `+${taken.length}`) : "";
  bot.firstChild.append(element("span", "last", ...withCards(card), count));
  bot.title = inWords(describe(move, position, words.did[role]));
  bot.ariaLabel += `. ${bot.title}`;
  return bot;
}

/** As CSS, the most width that each of so many cards can have on the table, in one to four rows. */
function widthToFit(count) {
  const inRows = (rows) =>
    `min(100cqw / ${Math.ceil(count / rows) || 1} - var(--gap), (100cqh / ${rows} - var(--gap)) / 1.4)`;
  return `max(${[1, 2, 3, 4].map(inRows)})`;
}

/** Lights up these cards and no others, and ticks those that the player has picked. */
export function mark(lit, picked = []) {
  for (const card of all("#hand .card, #table .card")) {
    card.classList.toggle("marked", lit.includes(card.dataset.card));
    card.classList.toggle("picked", picked.includes(card.dataset.card));
  }
  for (const button of all("[data-move]")) {
    const cards = cardsOf(button.dataset.move);
    button.classList.toggle(
      "marked",
      cards.every((card) => lit.includes(card)),
    );
  }
}

export function say(text, ...more) {
  $("#message").replaceChildren(...withCards(text.trim()), ...more);
}

/** A move in one of the forms that `words` has: yours, a bot's, or advice. */
export function describe(move, { cut }, forms) {
  if (move === "keep" || move === "throw") return forms[move](cut.card ?? words.aCard);
  const [card, ...taken] = cardsOf(move);
  return taken.length ? forms.take(card, taken.join(" + ")) : forms.lay(card);
}

/** What the latest move did. */
export function newsOf(position) {
  if (!position.last) return "";
  const { seat, move, shkobba } = position.last;
  const deed = describe(move, position, words.did[roleOf(seat, position)]);
  return [deed, shkobba ? words.shkobba : "", leftoversOf(position)].filter(Boolean).join(" ");
}

/** The best move, the chance of winning, and the move's reasons. Unknown codes are skipped. */
export function sayHint({ move, chance, moves }, position) {
  const { reasons = [], sweep_chance } = moves.find((each) => each.move === move);
  const percent = (share) =>
    words.percent(share > 0.99 ? ">99" : share < 0.01 ? "<1" : Math.round(100 * share));
  const risk = sweep_chance === 1 ? words.percent(100) : percent(sweep_chance);
  const told = reasons.flatMap((code) => {
    const text = words.reasons[code]?.replace("{chance}", risk);
    return text ? [element("span", `reason ${code}`, ...withCards(text)), " "] : [];
  });
  // The bot's estimate is for equal players, whatever the dial says. A sure win is one at any level.
  const isSure = reasons.includes("wins_match") || reasons.includes("ten_diamonds");
  const estimate = isSure ? words.sureWin(words.percent(100)) : words.chance(percent(chance));
  const odds = element("span", "chance", estimate);
  say(describe(move, position, words.advice), " ", odds, " ", element("span", "reasons", ...told));
}

export function celebrate(isOurs) {
  const sparks = Array.from({ length: isOurs ? 24 : 0 }, (_, index) => {
    const spark = element("i", "");
    spark.style.cssText = `--turn: ${index / 24}turn; --far: ${9 + (index % 3) * 4}rem`;
    return spark;
  });
  const text = element("p", "", isOurs ? words.shkobba : words.theirShkobba);
  const banner = element("div", isOurs ? "cheer" : "cheer theirs", ...sparks, text);
  banner.ariaHidden = true; // The message says it too.
  $("#felt").append(banner);
  setTimeout(() => banner.remove(), 1500);
}
