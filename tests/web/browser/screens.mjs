// Everything that a player needs is in sight, on each screen and in each language.

import assert from "node:assert/strict";
import { test } from "node:test";

import { LANGUAGES } from "../../../examples/web/words/index.mjs";
import { CROWDED, ENDED, FOUR, LONG, TIED } from "./matches.mjs";
import { card, context, hint, look, open, page, press, SCREENS, set, tap } from "./table.mjs";

/** Those of these elements that are off the screen, covered or too small to see. */
function hidden(selectors) {
  return page.evaluate((selectors) => {
    const inSight = (node) => {
      const { left, right, top, bottom, width, height } = node.getBoundingClientRect();
      const [x, y] = [left + width / 2, top + height / 2];
      const edges = [
        [left + 2, y],
        [right - 2, y],
        [x, top + 2],
        [x, bottom - 2],
      ];
      return height >= 12 && edges.every((at) => node.contains(document.elementFromPoint(...at)));
    };
    const { scrollWidth, scrollHeight } = document.documentElement;
    const scrolls = scrollWidth > innerWidth || scrollHeight > innerHeight;
    return selectors
      .filter((selector) => {
        const nodes = [...document.querySelectorAll(selector)];
        return !(nodes.length && nodes.every(inSight));
      })
      .concat(scrolls ? ["the page's edge"] : []);
  }, selectors);
}

/** The words on show, apart from a card's own, that are set smaller than 11 pixels. */
const tinyText = () =>
  page.evaluate(() => {
    const isTiny = (node) => {
      const size = parseFloat(getComputedStyle(node).fontSize);
      const hasWords = [...node.childNodes].some((child) => child.data?.trim());
      return hasWords && node.offsetHeight > 1 && size > 0 && size < 11;
    };
    return [...document.querySelectorAll("body *")].filter(isTiny).map((node) => node.textContent);
  });

async function onEveryScreen(selectors, what) {
  for (const [name, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    assert.deepEqual(await hidden(selectors), [], `${what}, ${name}`);
    assert.deepEqual(await tinyText(), [], `${what}, ${name}`);
  }
}

const ALWAYS = [
  "#hand .card",
  "#table .card",
  "#message",
  ".score",
  "#hint",
  "#dial",
  "header button",
  "#race td",
  ".bot",
];

test("ten cards on the table, with a choice and a long hint, push nothing off a screen", async () => {
  await open({ match: CROWDED });
  const move = "8h:2d+2h+2s+2c";
  const reasons = ["wins_dinari", "wins_karta", "takes_diamond", "leaves_sweep"];
  await set({ advice: { move, moves: [{ move, reasons, sweep_chance: 0.5 }] } });
  for (const language of Object.keys(LANGUAGES)) {
    await tap(`#languages [lang="${language}"]`);
    await press("3");
    await onEveryScreen([...ALWAYS, "#cancel"], `a choice in ${language}`);
    await hint();
    await onEveryScreen([...ALWAYS, ".reason"], `a hint in ${language}`);
  }
});

test("four players, and two buttons for the longest captures, fit every screen", async () => {
  for (const language of Object.keys(LANGUAGES)) {
    await open({ match: FOUR, language });
    await hint();
    await onEveryScreen([...ALWAYS, ".reason"], `four players in ${language}`);
    await open({ match: LONG, language });
    await tap(card("10h"));
    const buttons = [".options .choice:nth-child(-n + 2)", "#cancel"];
    await onEveryScreen([...ALWAYS, ...buttons], `long captures in ${language}`);
  }
});

test("when the sevens are tied, every screen says that barmila counts sixes", async () => {
  await open({ match: TIED });
  await onEveryScreen([...ALWAYS, "#race .sixes"], "sixes");
});

test("while the page loads, and if it cannot, it says so in the player's language", async () => {
  const other = await context.newPage();
  await other.goto(`${process.env.STUCK_TABLE}view/tile.svg`);
  await other.evaluate(() => (localStorage.shkobba = '{"language": "fr"}'));
  await other.goto(process.env.STUCK_TABLE);
  const said = async (until) => {
    await look(until, other);
    return other.evaluate(() => document.body.innerText.trim());
  };
  await other.waitForFunction(() => window.fail);
  assert.equal(await said(".loading"), "Chargement du jeu…");
  await other.evaluate(() => window.fail(new Error("no network")));
  assert.match(await said(".failed"), /^Le jeu n’a pas pu se charger\..*\sRéessayer$/s);
  await other.close();
});

test("the result opens with who won, the scores and its button in sight", async () => {
  for (const language of Object.keys(LANGUAGES)) {
    await open({ match: { ...ENDED, scores: [10, 10] }, screen: "smallSideways", language });
    const needed = ["#result-title", "#result tfoot td", "#leftovers", "#go-on"];
    assert.deepEqual(await hidden(needed), [], language);
    await onEveryScreen(needed, language);
  }
});

test("phones get the rules, which say that the translations are model-written", async () => {
  for (const screen of ["small", "smallSideways"]) {
    await open({ match: CROWDED, screen });
    await tap("#open-rules");
    assert.deepEqual(await hidden(["#rules-title", "#rules li:first-child", "#rules button"]), []);
    assert.match(await page.innerText("#rules"), /add up to it.*barmila.*model-written/s);
    await tap("#rules button");
    assert.equal((await look()).dialog, null);
  }
});
