// One tab with the table in it, and what a player can do and see there.
//
// No test waits for a time, or is hurt by a slow machine: see clock.mjs.

import assert from "node:assert/strict";
import { after, afterEach } from "node:test";

import { launchChromium } from "../../javascript/scripts/chromium.mjs";
import { launchByDriver } from "./webdriver.mjs";

const BROWSER = process.env.BROWSER_NAME;

/** The options of a test that needs what only Playwright offers, such as the accessibility tree. */
export const IN_CHROMIUM = { skip: BROWSER !== "chromium" };

export const SCREENS = {
  desktop: { width: 1280, height: 780 },
  upright: { width: 360, height: 640 },
  sideways: { width: 640, height: 360 },
  small: { width: 320, height: 568 },
  smallSideways: { width: 568, height: 320 },
};

/** Runs in the page: waits until the player is asked for something, and says what is shown. */
async function lookInPage(until) {
  const $ = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  for (const deadline = Date.now() + 60_000; !$(until); await new Promise((go) => setTimeout(go))) {
    if (Date.now() > deadline) throw new Error(`Stuck at: ${$("#message").textContent}`);
  }
  const heard = (node) =>
    node.ariaHidden ? "" : (node.data ?? [...node.childNodes].map(heard).join(""));
  const cards = (selector) => all(selector).map((card) => card.dataset.card);
  const focus = document.activeElement;
  return {
    message: heard($("#message")).trim(),
    reasons: all(".reason").map(heard),
    hand: cards("#hand .card"),
    table: cards("#table .card"),
    lit: cards(".card.marked").sort(),
    choices: all("#choices [data-move]").map((button) => button.dataset.move),
    scores: all(".score b").map(heard).reverse(),
    bots: all(".bot").map((bot) => bot.querySelectorAll(".card").length),
    level: $("#level").textContent,
    dialog: $("dialog[open]")?.id ?? null,
    focus: focus.dataset.move ?? focus.dataset.card ?? focus.id,
  };
}

const browser = await (BROWSER === "chromium" ? launchChromium() : launchByDriver(BROWSER));
after(() => browser.close());

export const context = await browser.newContext({
  hasTouch: true,
  locale: "en-GB",
  reducedMotion: "reduce",
});
context.setDefaultTimeout(120_000);

export const page = await context.newPage();
export const requests = [];
export const faults = [];
page.on("request", (request) => requests.push(request.url()));
page.on("pageerror", (error) => faults.push(error.stack));
page.on("console", (line) => {
  const { url } = line.location(); // Chromium asks for favicon.ico while the tab is ELSEWHERE.
  if (line.type() === "error" && !url.endsWith("favicon.ico")) faults.push(`${line.text()} ${url}`);
});
afterEach(() => assert.deepEqual(faults.splice(0), []));

export const ELSEWHERE = `${process.env.TABLE}view/tile.svg`;

const ASKED = "#hint.live, #choices button";
export const look = (until = ASKED, tab = page) => tab.evaluate(lookInPage, until);

/**
 * Shows this saved state, with a `match` of matches.mjs, or this `text` in its place.
 * Loading the page is most of a test's cost, so unless `reload` is set it takes the state up as it
 * would another tab's.
 */
export async function open({ screen = "desktop", reload, text, ...state }) {
  await page.setViewportSize(SCREENS[screen]);
  // The space makes it differ from anything that the page has saved itself.
  text ??= `${JSON.stringify({ version: 2, language: "en", level: 100, ...state })} `;
  if (reload || page.url() !== process.env.TABLE) {
    await page.goto(ELSEWHERE);
    await page.evaluate((text) => (localStorage.shkobba = text), text);
    await page.goto(process.env.TABLE);
  } else {
    await page.evaluate((text) => {
      Object.assign(window, { advice: null, asked: [], cheers: 0, frozen: false, thinking: null });
      document.querySelector("dialog[open]")?.close();
      document.activeElement.blur();
      localStorage.shkobba = text;
      dispatchEvent(new Event("focus"));
    }, text);
  }
  return look();
}

export const saved = () => page.evaluate(() => JSON.parse(localStorage.shkobba));

/** The moves of the round in play, from the cut on. */
export function movesIn({ rounds }) {
  const { cut, moves } = rounds.at(-1);
  return cut?.choice ? [cut.choice, ...moves] : moves;
}
export const movesMade = async () => movesIn((await saved()).match);
export const set = (values) =>
  page.evaluate((values) => void Object.assign(window, values), values);

export const card = (name) => `:is(#hand, #table) [data-card="${name}"]`;

export const centreOf = (selector) =>
  page.evaluate((selector) => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }, selector);

/** Taps where each of these is, as a finger would: whatever lies on top gets the tap. */
export async function tap(...selectors) {
  for (const selector of selectors) await page.touchscreen.tap(...(await centreOf(selector)));
}

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Does it again at once, but only when the page is ready to act on it: the worst case. */
export async function twice(act, between = look) {
  await act();
  await between();
  await set({ hurried: true });
  await act();
  await set({ hurried: false });
}

export async function hint() {
  await press("h");
  return look("#message .reasons");
}
