// No move is made that the player did not mean.

import assert from "node:assert/strict";
import { test } from "node:test";

import { CHOICES, CROWDED, CUT, ELEVEN, ENDED } from "./matches.mjs";
import {
  card,
  centreOf,
  hint,
  look,
  movesMade,
  open,
  page,
  press,
  set,
  tap,
  twice,
} from "./table.mjs";

async function doubleTap(selector, between) {
  const spot = await centreOf(selector);
  await twice(() => page.touchscreen.tap(...spot), between);
}

const advise = (move) => set({ advice: { move, moves: [{ move }] } });

test("a double tap on a card with several captures opens the choice, and moves no card", async () => {
  for (const screen of ["upright", "sideways"]) {
    await open({ match: CROWDED, screen });
    const before = await centreOf("#hand");
    await doubleTap(card("8h"));
    assert.equal((await look()).choices.length, 13);
    assert.deepEqual(await centreOf("#hand"), before);
    assert.deepEqual(await movesMade(), CROWDED.moves);
  }
});

test("a double tap on Keep makes one move, even if a card comes under the finger", async () => {
  await open({ match: CUT, screen: "upright" });
  const cover = "#hand { position: fixed; inset: 0 } #hand .card { flex: 1 }";
  const addStyle = (textContent) =>
    void document.head.append(Object.assign(document.createElement("style"), { textContent }));
  await doubleTap('[data-move="keep"]', () => page.evaluate(addStyle, cover));
  await page.evaluate(() => document.querySelector("style").remove());
  assert.deepEqual(await movesMade(), ["keep"]);
  assert.deepEqual((await look()).choices, []);
});

test("Enter twice on Next round, however slowly, makes no move in it", async () => {
  await open({ match: { ...ENDED, round: 1 } });
  await press("Enter");
  await look('[data-move="keep"]');
  await press("Enter");
  assert.deepEqual([await page.innerText("#round"), await movesMade()], ["Round 3, to 11", []]);
});

test("on a crowded table, a quick tap on a neighbouring card counts, and on the same card not", async () => {
  await open({ match: ELEVEN, screen: "smallSideways" });
  await tap(card("10h"));
  const [x, y] = await centreOf(card("3h"));
  const [next] = await centreOf(card("2h"));
  const edge = (x + next) / 2;
  await twice(() => page.touchscreen.tap(edge + Math.sign(x - next) * 8, y));
  assert.deepEqual((await look()).lit, ["10h", "3h"]);
  await set({ hurried: true });
  await page.touchscreen.tap(edge - Math.sign(x - next) * 8, y);
  await set({ hurried: false });
  assert.equal((await movesMade())[8], "10h:2h+3h+5h");
});

test("while a choice is open, a number points at a capture and plays nothing", async () => {
  await open({ match: CHOICES });
  await press("2", "1");
  assert.deepEqual([(await look()).focus, await movesMade()], ["7h:3s+4h", ["keep"]]);
  await press("2", "Enter");
  assert.equal((await movesMade())[1], "7h:3s+4c");
});

test("a card's key pressed twice at once plays one card", async () => {
  await open({ match: CHOICES });
  await twice(() => press("1"));
  assert.deepEqual((await look()).choices, []);
  assert.equal((await movesMade()).length, 3);
});

test("a choice is cancelled by its button, by Esc or by its card, and another card replaces it", async () => {
  await open({ match: CHOICES, screen: "upright" });
  for (const cancel of [() => tap("#cancel"), () => press("Escape"), () => tap(card("7h"))]) {
    await tap(card("7h"));
    assert.deepEqual((await look()).choices, ["7h:3s+4h", "7h:3s+4c"]);
    await cancel();
    const { choices, lit, focus } = await look();
    assert.deepEqual([choices, lit, focus], [[], [], "7h"]);
  }
  await tap(card("7h"), card("9d"));
  assert.deepEqual((await look()).choices, ["9d:4h+5s", "9d:4c+5s"]);
  assert.deepEqual(await movesMade(), ["keep"]);
});

test("taps on the table narrow a choice, can be taken back, and settle it", async () => {
  await open({ match: CROWDED, screen: "upright" });
  await tap(card("8h"), card("10h"), card("5c"));
  assert.equal((await look()).choices.length, 5);
  await tap(card("5c"));
  assert.equal((await look()).choices.length, 13);
  await tap(card("7s"));
  assert.equal((await movesMade())[7], "8h:1s+7s");
});

test("a hint for another card closes the choice, so its lit cards play nothing else", async () => {
  await open({ match: CHOICES });
  await advise("9d:4c+5s");
  await tap(card("7h"));
  const { choices, lit } = await hint();
  assert.deepEqual([choices, lit], [[], ["4c", "5s", "9d"]]);
  await tap(card("4c")); // With 7h's choice still open, this would play 7h:3s+4c.
  assert.deepEqual(await movesMade(), ["keep"]);

  await tap(card("7h"));
  assert.deepEqual((await look()).lit, ["7h"]);
  await tap(card("9d"));
  assert.deepEqual((await look()).lit, ["4c", "5s", "9d"]);
  await tap(card("5s"), card("4c"));
  assert.equal((await movesMade())[1], "9d:4c+5s");
});
