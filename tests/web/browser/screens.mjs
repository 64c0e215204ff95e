// Everything that a player needs is in sight, on each screen and in each language.

import assert from "node:assert/strict";
import { test } from "node:test";

import { LANGUAGES } from "../../../examples/web/words/index.mjs";
import { CROWDED, ELEVEN, ENDED, FOUR, LONG, TIED } from "./matches.mjs";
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

test("four players, with their last cards, fit every screen", async () => {
  for (const language of Object.keys(LANGUAGES)) {
    await open({ match: FOUR, language });
    await press("2");
    await look();
    await hint();
    await onEveryScreen([...ALWAYS, ".reason", ".last"], `four players in ${language}`);
  }
});

/** Which captures are whole and in view, whether any shows only in part, and what `#more` says. */
const captures = () =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const list = document.querySelector(".options");
    const box = list.getBoundingClientRect();
    const shareOf = (button) => {
      const { left, right, top, bottom, width, height } = button.getBoundingClientRect();
      const across = Math.min(right, box.right, innerWidth) - Math.max(left, box.left, 0);
      const down = Math.min(bottom, box.bottom) - Math.max(top, box.top);
      return (Math.max(0, across) * Math.max(0, down)) / (width * height);
    };
    const sharing = (test) => [...list.children].filter((each) => test(shareOf(each))).map((each) => each.dataset.move);
    const more = document.querySelector("#more");
    return {
      whole: sharing((share) => share > 0.99),
      cut: sharing((share) => share > 0.01 && share <= 0.99),
      more: more.hidden ? 0 : Number(more.textContent),
    };
  });

test("every capture is whole and in view, or counted on a button that brings it there", async () => {
  for (const [match, played, language] of [[CROWDED, "8h", "fr"], [ELEVEN, "10h", "ar-TN"], [LONG, "10h", "en"]]) {
    for (const screen of ["small", "smallSideways", "desktop"]) {
      await open({ match, screen, language });
      await tap(card(played));
      const { choices } = await look();
      const [seen, what] = [new Set(), `${played} in ${language}, ${screen}`];
      for (let taps = 0; seen.size < choices.length; taps++) {
        assert.ok(taps < choices.length, what);
        if (taps) await tap("#more");
        const { whole, cut, more } = await captures();
        assert.deepEqual([cut, whole.length + more], [[], choices.length], what);
        assert.deepEqual(await hidden([...ALWAYS, "#cancel", ...(more ? ["#more"] : [])]), [], what);
        for (const move of whole) seen.add(move);
      }
      for (const move of choices) {
        await press(language === "ar-TN" ? "ArrowLeft" : "ArrowRight");
        const { whole, cut } = await captures();
        assert.deepEqual([(await look()).focus, whole.includes(move), cut], [move, true, []], what);
      }
    }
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

test("the review is in sight on a large screen, and one tap away on a phone", async () => {
  const moves = Array(3).fill({ round: 0, move: "6d:2d+4d", best: "9c:4s+5c", loss: 1 });
  const needed = ["#review li", "#strength", "#suited", "#go-on"];
  await open({ match: CROWDED });
  await set({ reviewed: { moves, strength: { estimate: 43, low: 20, high: 66 } } });
  for (const language of Object.keys(LANGUAGES)) {
    await open({ match: { ...ENDED, scores: [10, 5] }, language });
    assert.deepEqual(await hidden(needed), [], language);
    await page.setViewportSize(SCREENS.small);
    await tap("#open-review");
    await onEveryScreen(needed, language);
  }
  await set({ reviewed: null });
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
