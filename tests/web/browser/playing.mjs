// Whole rounds, the dial, hints and the languages.

import assert from "node:assert/strict";
import { test } from "node:test";

import { LANGUAGES } from "../../../examples/web/words/index.mjs";
import { CHOICES, CUT, ENDED, FOUR, LAST_CARD, matchOf } from "./matches.mjs";
import {
  card,
  centreOf,
  hint,
  IN_CHROMIUM,
  look,
  movesMade,
  open,
  page,
  press,
  requests,
  saved,
  set,
  tap,
} from "./table.mjs";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Plays by the hints to the round's end, checks the result against itself, and returns it. */
async function playRound(askHint, play, scoresBefore) {
  while (!(await look()).dialog) {
    await askHint();
    await play(await look("#message .reasons"));
  }
  const result = await page.evaluate(() => {
    const all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const counts = (row) => all("td", row).map((cell) => Number(cell.firstChild.data));
    const won = (column) => all(`#result td:nth-child(${column}) ins`).map((tag) => +tag.innerText);
    const [cards, diamonds, hayya, , sweeps, scores] = all("#result :is(tbody, tfoot) tr").map(
      counts,
    );
    const title = all("#result h2")[0].innerText;
    return { title, cards, diamonds, hayya, sweeps, scores, won: [won(2), won(3)], cheers };
  });
  if (!result.title.includes("Ten diamonds"))
    assert.deepEqual([result.cards, result.diamonds, result.hayya].map(sum), [40, 10, 1]);
  assert.deepEqual(
    result.scores,
    scoresBefore.map((score, side) => score + sum(result.won[side])),
  );
  assert.equal(result.cheers, sum(result.sweeps));
  await set({ cheers: 0 });
  return result;
}

test("a match can be played to its end by keyboard, and loads no runtime and nothing foreign", async () => {
  async function byKeys({ hand, lit }) {
    if (hand.length) await press(`${hand.findIndex((each) => lit.includes(each)) + 1}`);
    const { choices } = await look("body");
    if (choices.length && (hand.length === 0 || (await page.$("#cancel"))))
      await press("ArrowRight", "Enter");
  }
  requests.length = 0;
  let result = { scores: [7, 7] };
  await open({ match: { ...CUT, scores: result.scores }, reload: true });
  do {
    result = await playRound(() => press("h"), byKeys, result.scores);
    await press("Enter");
  } while (!result.title.includes("match"));

  const [yours, bots] = result.scores;
  if (!result.title.includes("Ten diamonds")) {
    assert.ok(Math.max(yours, bots) >= 11);
    assert.equal(result.title, yours > bots ? "You win the match!" : "The bot wins the match");
  }
  assert.match(await page.evaluate('document.querySelector("#strength").textContent'), /strength \d+ \(\d+ to \d+\)/);
  assert.deepEqual((await look()).scores, ["0/11", "0/11"]);
  assert.deepEqual(
    requests.filter((url) => !url.startsWith(process.env.TABLE)),
    [],
  );
  assert.deepEqual(
    requests.filter((url) => /\/ort\/|\.onnx|\.wasm/.test(url)),
    [],
  );
});

async function byTouch({ hand }) {
  await tap(hand.length ? "#hand .marked" : "#choices .marked");
  if (await page.$("#cancel")) await tap("#choices .marked");
}

test("a round can be played by touch on a phone, in Arabic", async () => {
  await open({ match: CUT, screen: "upright", language: "ar-TN", level: 30 });
  await playRound(() => tap("#hint"), byTouch, [0, 0]);
});

test("four can be chosen, and a round played, with the dial setting only the opponents", async () => {
  await open({ match: CUT, screen: "small", level: 30 });
  await tap("#open-new", '#new [name="players"][value="4"]', '#new [value="11"]');
  await tap('[data-move="keep"]');
  assert.deepEqual((await look()).bots, [3, 3, 3]);
  await playRound(() => tap("#hint"), byTouch, [0, 0]);
  const strengths = (await page.evaluate("asked")).map(({ strength }) => strength);
  assert.deepEqual(strengths, Array(9).fill([30, 100, 30]).flat());
  await tap("#go-on");
  await look();
  const { rules, rounds } = (await saved()).match;
  assert.deepEqual([rules.players, rounds.length], [4, 2]);
});

test("the page names the bot that moved, and shows each seat's last card", async () => {
  await open({ match: FOUR });
  await press("2");
  const { message, bots } = await look();
  assert.match(message, /^The bot on the left (laid|took)/);
  assert.deepEqual(bots, [2, 2, 2]);
  const shown = await page.evaluate(() => [...document.querySelectorAll(".last .unseen")].map((each) => each.textContent));
  const played = (await movesMade()).slice(2).map((move) => move.split(":")[0]);
  assert.deepEqual(shown, played.map((card) => LANGUAGES.en.card(parseInt(card), LANGUAGES.en.suits[card.at(-1)])));
});

test("only a sure win reads 100%", async () => {
  await open({ match: FOUR });
  for (const [reasons, wanted] of [
    [["wins_match"], /Chance of winning: 100%/],
    [["shkobba"], /against Hard: >99%/],
  ]) {
    await set({ advice: { move: "10h", chance: 1, moves: [{ move: "10h", reasons }] } });
    await tap('#languages [lang="en"]');
    assert.match((await hint()).message, wanted);
  }
});

test("a bot that fails is explained in the player's words, and can be tried again", async () => {
  await open({ match: CHOICES, language: "fr" });
  await page.evaluate(() => {
    window.thinking = Promise.reject(new Error("out of memory"));
    window.thinking.catch(() => {});
    console.error = (error) => (window.logged = error.message);
  });
  await press("1");
  assert.match((await look()).message, /^Un problème est survenu/);
  assert.equal(await page.evaluate("logged"), "out of memory");
  await set({ thinking: null });
  await tap("#choices button");
  await look("#hint.live");
  assert.equal((await movesMade()).length, 3);
  await page.reload(); // The console is heard again.
});

test("the dial sets the strength of the bot's next move, and ends at expert", async () => {
  await open({ match: CHOICES });
  assert.equal((await look()).level, "Hard · 100");
  await page.focus("#dial");
  await press("Home", "ArrowRight", "1");
  await look();
  await page.focus("#dial");
  await press("End");
  assert.equal((await look()).level, "Expert");
  assert.equal(await page.getAttribute("#dial", "aria-valuetext"), "Expert");
  await press("1");
  if (await page.$("#cancel")) await press("ArrowRight", "Enter");
  await look();
  assert.deepEqual(await page.evaluate("asked"), [{ strength: 5 }, { level: "expert" }]);
});

test("after a level is chosen, the arrow keys go to the cards", async () => {
  await open({ match: CHOICES });
  await page.mouse.click(...(await centreOf("#dial")));
  const { level } = await look();
  assert.notEqual(level, "Hard · 100");
  await press("ArrowRight", "ArrowRight");
  assert.deepEqual([(await look()).level, (await look()).focus], [level, "7h"]);

  await page.focus("#dial"); // By keyboard the arrows are how it is set, until Enter.
  await press("End", "ArrowLeft", "Enter", "ArrowLeft");
  assert.deepEqual([(await look()).level, (await look()).focus], ["Hard · 100", "9d"]);
});

test("a hint gives its reasons, in each language", async () => {
  await open({ match: matchOf("7d 10h 10s   9h 9s 9c   1h 1s 2h 3s", "keep") });
  const { message, reasons, lit } = await hint();
  assert.match(message, /^Take 1 of hearts \+ .* with 7 of diamonds\. Chance of winning against Hard: \d+%\./);
  assert.deepEqual(reasons.slice(0, 2), ["Makes a shkobba", "Takes the hayya"]);
  assert.deepEqual(lit, ["1h", "1s", "2h", "3s", "7d"]);

  const moves = [{ move: "10h", reasons: ["new_code", "leaves_sweep"], sweep_chance: 0.274 }];
  await set({ advice: { move: "10h", moves } });
  await tap('#languages [lang="fr"]');
  assert.deepEqual((await hint()).reasons, ["Risque de chkobba\u00a0: 27\u00a0%"]);
  await tap('#languages [lang="ar-TN"]');
  assert.deepEqual((await hint()).reasons, ["خطر شكبّة: 27%"]);
});

test("every language has every word, and a word for each of the bot's reasons", async () => {
  const shapeOf = (value) =>
    typeof value === "object"
      ? Object.entries(value).map(([key, each]) => [key, shapeOf(each)])
      : typeof value === "function" && value.length;
  const codes = await page.evaluate("REASONS");
  for (const words of Object.values(LANGUAGES)) {
    assert.deepEqual(shapeOf(words), shapeOf(LANGUAGES.en));
    assert.deepEqual(Object.keys(words.reasons), codes);
  }
});

test("Arabic runs from right to left, keys too, and leaves no English behind", IN_CHROMIUM, async () => {
  await open({ match: CHOICES });
  await tap('#languages [lang="ar-TN"]');
  assert.equal(await page.evaluate("document.documentElement.lang"), "ar-TN");
  assert.ok((await centreOf(card("1c")))[0] > (await centreOf(card("9d")))[0]);
  await press("ArrowLeft", "ArrowLeft");
  assert.equal((await look()).focus, "7h");
  await hint();
  const heard = await page.locator("body").ariaSnapshot();
  const names = heard.replace(/^\s*- '?[a-z]+|\[.*?\]/gm, "").match(/[A-Za-zç]{2,}/g);
  assert.deepEqual([...new Set(names)].sort(), ["EN", "English", "FR", "Français", "Shkobba"]);
});

test("a screen reader is told the cards, and nothing that it can work lacks a name", IN_CHROMIUM, async () => {
  await open({ match: CHOICES });
  await press("2");
  const heard = await page.locator("body").ariaSnapshot();
  for (const line of [
    'img "3 of spades"',
    'img "Bot, cards in hand: 3"',
    'button "7 of hearts" [expanded]',
    'button "3 of spades + 4 of hearts"',
    "status: What does 7 of hearts take",
    'slider "Bot\'s strength"',
    'rowheader "Karta cards"',
  ])
    assert.ok(heard.replaceAll("''", "'").includes(line), `${line} is not in:\n${heard}`);
  assert.doesNotMatch(heard, /- (button|slider|img|group)(:|$| \[)/m);
});

test("the page says who took the leftovers", async () => {
  await open({ match: LAST_CARD });
  assert.match(
    await page.evaluate(() =>
      [...document.querySelector("#leftovers").childNodes]
        .map((node) => (node.ariaHidden ? "" : node.textContent))
        .join(""),
    ),
    /The bot captured last, and took the leftovers: 1 of clubs 2 of clubs 9 of hearts/,
  );
});

test("a finished match shows the three costliest moves, and offers the strength that suits", async () => {
  const moves = [
    { round: 0, move: "keep", best: "throw", loss: 0.3 },
    { round: 0, move: "3h", best: "6d", loss: 1.24 },
    { round: 0, move: "1d", best: "5c", loss: 0.1 },
    { round: 0, move: "9c:4s+5c", best: "2h", loss: 0.6 },
  ];
  await open({ match: CUT });
  await set({ reviewed: { moves, strength: { estimate: 43, low: 20, high: 66 } } });
  await open({ match: { ...ENDED, round: 2, scores: [10, 5] } });
  const lines = await page.evaluate(() => [...document.querySelectorAll("#review li")].map((line) => line.textContent));
  assert.deepEqual(lines.map((line) => line.slice(0, 4)), ["−1.2", "−0.6", "−0.3"]);
  assert.match(lines[0], /Round 3: You laid .*3 of hearts\. Better: Lay .*6 of diamonds\./);
  assert.match(await page.innerText("#strength"), /43 \(20 to 66\)/);
  await set({ reviewed: null });
  await tap("#suited");
  const { level, scores } = await look();
  assert.deepEqual([level, scores], ["45", ["0/11", "0/11"]]);
});

test("the table plays by its export's house rules, and says them", async () => {
  await page.goto(process.env.HOUSE_TABLE);
  const { hand, scores, choices } = await look();
  assert.deepEqual([hand.length, scores, choices], [3, ["0/15", "0/15"], []]); // There is no cut.
  assert.match(await page.evaluate('document.querySelector("#rules").textContent'), /the queen 8.*15 points or more, and a lead of 2/s);
  const faces = await page.evaluate(async () => {
    const { cardElement } = await import("./view/dom.mjs");
    return ["8h", "9h"].map((card) => cardElement(card).querySelector("text").textContent);
  });
  assert.deepEqual(faces, ["Q", "J"]);
  await playRound(() => tap("#hint"), byTouch, [0, 0]);
  assert.equal((await saved()).match.rules.last_card_shkobba, false);
});

test("an export of the first release plays through loadBot, with its three levels", async () => {
  await page.goto(process.env.RELEASED_TABLE);
  assert.equal((await look()).level, "Medium");
  await page.focus("#dial");
  await press("ArrowLeft", "Enter", "ArrowRight", "Enter");
  assert.equal((await look()).level, "Easy");
  assert.match((await hint()).message, /Chance of winning against Hard: \d+%\.$/);
  await press("1");
  if (await page.$("#cancel")) await press("ArrowRight", "Enter");
  assert.equal((await look()).hand.length, 2);
  assert.equal((await movesMade()).length, 3);
});
