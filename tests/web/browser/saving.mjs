// A match is never lost unasked.

import assert from "node:assert/strict";
import { test } from "node:test";

import { CHOICES, CUT, ENDED } from "./matches.mjs";
import {
  context,
  ELSEWHERE,
  look,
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

test("a match stored by version 1 opens", async () => {
  const deck =
    "1c 7h 9d 10h 10s 10c 3s 4h 4c 5s 1d 1h 1s 2d 2h 2s 2c 3d 3h 3c 4d 4s 5d 5h 5c 6d 6h 6s 6c 7d 7s 7c 8d 8h 8s 8c 9h 9s 9c 10d";
  const text = `{"version":1,"language":"fr","level":"expert","match":{"target":21,"round":4,
    "scores":[12,5],"deck":${JSON.stringify(deck.split(" "))},"moves":["keep","1c","10h:1c+4h+5s"]}}`;
  const { hand, table, scores, level } = await open({ text, reload: true });
  assert.deepEqual(
    [hand, table],
    [
      ["7h", "9d"],
      ["3s", "4c"],
    ],
  );
  assert.deepEqual([scores, level], [["12/21", "5/21"], "Expert"]);
});

test("a damaged match is put aside, and the player is told", async () => {
  const stored = (match, more) =>
    JSON.stringify({ version: 1, match: { ...CHOICES, ...match }, ...more });
  const damaged = [
    stored().slice(0, 90),
    "",
    "null",
    stored({}, { version: 2 }),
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
  assert.deepEqual([hand, level], [["1c", "7h", "9d"], "Hard · 100"]);
  assert.match(message, /Your turn/);
});

test("a browser that refuses its storage can still play, in the browser's language", async () => {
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

test("a tab that is come back to takes up another tab's match, and does not undo it", async () => {
  await open({ match: CUT });
  const other = await context.newPage();
  await other.goto(process.env.TABLE);
  await look(undefined, other);
  await other.tap('[data-move="keep"]');
  const { hand } = await look(undefined, other);
  await other.close();
  await page.waitForFunction(() => localStorage.shkobba.includes("keep"));
  await page.evaluate(() => dispatchEvent(new Event("focus"))); // Headless tabs never lose it.
  assert.deepEqual((await look()).hand, hand);
});

test("New match asks first, and Esc, Cancel or a second Enter keeps the match", async () => {
  await open({ match: AT_12_5 });
  for (const refuse of [() => press("Escape"), () => tap("#new .plain"), () => press("Enter")]) {
    await page.focus("#open-new");
    await press("Enter");
    assert.equal(await page.innerText("#loss"), "This match, at 12–5, will be lost.");
    await refuse();
    assert.equal((await look()).dialog, null);
    assert.deepEqual((await saved()).match, AT_12_5);
  }
});

test("choosing to 11 at 12–5 shows no target but the one in force", async () => {
  await open({ match: AT_12_5 });
  await tap("#open-new");
  assert.deepEqual((await look()).scores, ["12/21", "5/21"]);
  await tap('#new [value="11"]');
  assert.deepEqual((await look()).scores, ["0/11", "0/11"]);
  assert.equal(await page.innerText("#round"), "Round 1, to 11");
  assert.equal((await saved()).match.target, 11);
});

test("Esc on the result starts no match, and a button is left that does", async () => {
  const match = { ...ENDED, scores: [10, 10] };
  assert.equal((await open({ match })).dialog, "result");
  await twice(() => press("Escape"));
  await press("Enter");
  const { dialog, message } = await look();
  assert.equal(dialog, null);
  assert.match(message, /wins? the match/);
  assert.deepEqual((await saved()).match, match);
  await tap("#choices button");
  assert.deepEqual((await look()).scores, ["0/11", "0/11"]);
});
