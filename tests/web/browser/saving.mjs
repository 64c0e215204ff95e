// A match is never lost unasked.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { CHOICES, CUT, ENDED, FOUR } from "./matches.mjs";
import {
  card,
  centreOf,
  context,
  ELSEWHERE,
  IN_CHROMIUM,
  look,
  movesIn,
  movesMade,
  open,
  page,
  press,
  saved,
  set,
  tap,
  twice,
} from "./table.mjs";

const AT_12_5 = { ...CHOICES, target: 21, round: 4, scores: [12, 5] };

const shown = async () => ({ ...(await look()), focus: null });

test("the match, level, target and language survive a reload, and Back", async () => {
  await page.goto(ELSEWHERE);
  await page.evaluate("localStorage.clear()");
  await page.goto(process.env.TABLE);
  assert.match((await look()).message, /^You cut/);
  assert.equal((await look()).level, "Medium · 70");
  await tap("#open-new", '#new [value="21"]', '#languages [lang="fr"]', '[data-move="keep"]');
  await page.focus("#dial");
  await press("End", "1");
  if (await page.$("#cancel")) await press("ArrowRight", "Enter");
  const before = await shown();
  assert.deepEqual([before.hand.length, before.level, before.scores[0]], [2, "Expert", "0/21"]);
  assert.match(before.message, /^Le bot a .* À vous\.$/);

  await page.reload();
  assert.deepEqual(await shown(), before);
  await page.goto(ELSEWHERE);
  await page.goBack();
  assert.deepEqual(await shown(), before);
});

test("a reload while a move is being shown does not take it back", async () => {
  await open({ match: CHOICES });
  await set({ frozen: true });
  await press("2", "ArrowRight", "Enter");
  await page.reload();
  assert.deepEqual((await look()).hand, ["1c", "9d"]);
  assert.equal((await movesMade())[1], "7h:3s+4h");
});

for (const release of [2, 3]) {
  test(`the match that release ${release} saved opens where it stood`, async () => {
    const file = new URL(`../../data/releases/${release}/web-match.json`, import.meta.url);
    const { text, hands, table } = JSON.parse(readFileSync(file));
    await open({ match: CUT });
    await page.evaluate((text) => {
      Object.assign(window, { frozen: true }); // No bot moves.
      localStorage.shkobba = text;
      dispatchEvent(new Event("focus"));
    }, text);
    const shown = await look("#hand .card");
    const { version, match } = await saved();
    const stored = JSON.parse(text).match;
    assert.deepEqual([shown.hand.sort(), shown.table], [hands[0].sort(), table]);
    assert.deepEqual(shown.bots, hands.slice(1).map((hand) => hand.length));
    assert.deepEqual([shown.scores, shown.level], [["12/21", "5/21"], "Moyen · 70"]);
    assert.deepEqual([version, match.first_round, movesIn(match)], [3, stored.round, stored.moves]);
  });
}

test("a damaged match is put aside, and the player is told", async () => {
  const stored = (match, more) =>
    JSON.stringify({ version: 2, match: { ...CHOICES, ...match }, ...more });
  const damaged = [
    stored().slice(0, 90),
    "",
    "null",
    stored({}, { version: 3 }),
    stored({}, { version: 4 }),
    stored({ players: 3 }),
    stored({}, { match: 7 }),
    stored({ deck: [...CHOICES.deck.slice(1), "7h"] }),
    stored({ moves: ["keep", "7h"] }),
    stored({ moves: ["keep", null] }),
    stored({ ...ENDED, moves: [...ENDED.moves, "1c"] }),
    stored({ scores: [12, 5] }),
    stored({ scores: ["1", 0] }),
    stored({ target: "<b>11</b>" }),
    stored({ round: -1 }),
  ];
  for (const text of damaged) {
    const { message } = await open({ text, reload: text === damaged[0] });
    assert.match(message, /^The saved match could not be read.* You cut/, text);
    assert.equal(await page.evaluate('localStorage["shkobba.unreadable"]'), text);
  }
});

test("an unknown level or language does not cost the match", async () => {
  const { hand, level, message } = await open({ match: CHOICES, level: 1e9, language: ["x"] });
  assert.deepEqual([hand, level], [["1c", "7h", "9d"], "Medium · 70"]);
  assert.match(message, /Your turn/);
});

test("a browser that refuses its storage can still play, in the browser's language", IN_CHROMIUM, async () => {
  const other = await context.newPage();
  await other.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
    Object.defineProperty(window, "localStorage", { get });
    Object.defineProperty(navigator, "languages", { value: ["de", "fr-TN", "en"] });
  });
  await other.goto(process.env.TABLE);
  await other.tap('[data-move="keep"]');
  await other.evaluate(() => dispatchEvent(new Event("focus")));
  assert.match((await look(undefined, other)).message, /^Vous avez gardé/);
  await other.close();
});

test("a second window shows each move of the first", async () => {
  await open({ match: CUT });
  const other = await context.newPage();
  await other.goto(process.env.TABLE);
  await look(undefined, other);
  await other.evaluate(() => document.querySelector('[data-move="keep"]').click());
  const { hand } = await look(undefined, other);
  await other.close();
  await page.bringToFront();
  assert.deepEqual((await look("#hand .card")).hand, hand);
});

test("a tab that takes up another's move writes nothing over that tab's next", async () => {
  await open({ match: CUT });
  const other = await context.newPage();
  await other.goto(process.env.TABLE);
  await look(undefined, other);
  await other.evaluate(() => {
    Object.assign(window, { writes: 0, thinking: new Promise(() => {}) });
    Storage.prototype.setItem = () => void window.writes++;
  });
  await page.evaluate(() => document.querySelector('[data-move="keep"]').click());
  await look("#hand .card", other);
  const writes = await other.evaluate(() => window.writes);
  await other.close();
  await page.bringToFront();
  assert.equal(writes, 0);
});

test("a click that wakes a stale tab plays no card, neither the old nor the new", async () => {
  const later = { ...CHOICES, deck: [...CHOICES.deck].reverse() };
  for (const wakes of [true, false]) {
    await open({ match: CHOICES });
    const spot = await centreOf(card("1c"));
    await page.evaluate(
      ([match, wakes]) => {
        localStorage.shkobba = JSON.stringify({ ...JSON.parse(localStorage.shkobba), version: 2, match });
        if (wakes) dispatchEvent(new Event("focus"));
      },
      [later, wakes],
    );
    await set({ hurried: true });
    await page.mouse.click(...spot);
    await set({ hurried: false });
    const { hand, choices } = await look();
    assert.deepEqual([hand.sort(), choices], [later.deck.slice(0, 3).sort(), []]);
    assert.deepEqual(await movesMade(), later.moves);
  }
});

test("a switch of tabs during a bot's move loses no move and makes none twice", async () => {
  await open({ match: FOUR });
  await page.evaluate(() => void (window.thinking = new Promise((go) => (window.go = go))));
  await press("2");
  const other = await context.newPage();
  await other.goto(process.env.TABLE);
  const { hand, table } = await look(undefined, other);
  const moves = movesIn(await other.evaluate(() => JSON.parse(localStorage.shkobba).match));
  await other.close();
  await page.bringToFront();
  await page.evaluate(() => window.go());
  const shown = await look();
  assert.deepEqual([shown.hand, shown.table, await movesMade()], [hand, table, moves]);
  assert.equal(moves.length, 5);
});

test("New match asks first, and Esc, Cancel or a second Enter keeps the match", async () => {
  await open({ match: AT_12_5 });
  const { match } = await saved();
  for (const refuse of [() => press("Escape"), () => tap("#new .plain"), () => press("Enter")]) {
    await page.focus("#open-new");
    await press("Enter");
    assert.equal(await page.innerText("#loss"), "This match, at 12–5, will be lost.");
    await refuse();
    assert.equal((await look()).dialog, null);
    assert.deepEqual((await saved()).match, match);
  }
});

test("New match stays open while another tab plays, and Enter on a radio button starts none", async () => {
  await open({ match: CUT });
  await tap("#open-new");
  const other = await context.newPage();
  await other.goto(process.env.TABLE);
  await look(undefined, other);
  await other.evaluate(() => document.querySelector('[data-move="keep"]').click());
  await look(undefined, other);
  await other.close();
  await page.bringToFront();
  assert.equal((await look("#hand .card")).dialog, "new");
  assert.equal(await page.innerText("#loss"), "This match, at 0–0, will be lost.");
  await page.focus('#new [name="players"][value="4"]');
  await press("Enter");
  assert.deepEqual([(await look()).dialog, await movesMade()], ["new", ["keep"]]);
});

test("choosing to 11 at 12–5 shows no target but the one in force", async () => {
  await open({ match: AT_12_5 });
  await tap("#open-new");
  assert.deepEqual((await look()).scores, ["12/21", "5/21"]);
  await tap('#new [value="11"]');
  assert.deepEqual((await look()).scores, ["0/11", "0/11"]);
  assert.equal(await page.innerText("#round"), "Round 1, to 11");
  assert.equal((await saved()).match.rules.target, 11);
});

test("Esc on the result starts no match, and a button is left that does", async () => {
  assert.equal((await open({ match: { ...ENDED, scores: [10, 10] } })).dialog, "result");
  const { match } = await saved();
  await twice(() => press("Escape"));
  await press("Enter");
  const { dialog, message } = await look();
  assert.equal(dialog, null);
  assert.match(message, /wins? the match/);
  assert.deepEqual((await saved()).match, match);
  await tap("#choices button");
  assert.deepEqual((await look()).scores, ["0/11", "0/11"]);
});
