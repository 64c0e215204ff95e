// Plays the web table in Chromium by its own hints, and prints what it saw as JSON.
//
//   node play_table.mjs URL [SCREENSHOT_FOLDER]
//
// By keyboard it plays a whole match on a desktop's screen, and by touch a round on a phone's.

import { withChromium } from "../javascript/chromium.mjs";

const [url, folder] = process.argv.slice(2);

/** Runs in the page: the same deals each time, no pauses, and a count of the celebrations. */
function prepare() {
  let state = 11;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const later = setTimeout;
  window.setTimeout = (task) => later(task);
  window.cheers = 0;
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    window.cheers += added.filter((node) => node.classList?.contains("cheer")).length;
  }).observe(document, { childList: true, subtree: true });
}

/** Runs in the page: waits until the player is asked for something, and says what is shown. */
async function look(hinted) {
  const $ = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const ready = () =>
    hinted
      ? $("#message").textContent.startsWith("Hint")
      : $("#result").open || $("#hint").ariaDisabled === "false";
  for (const deadline = Date.now() + 60_000; !ready(); await new Promise(setTimeout)) {
    if (Date.now() > deadline) throw new Error(`Stuck at: ${$("#message").textContent}`);
  }
  const counts = (row) => [...row.querySelectorAll("td")].map((cell) => +cell.firstChild.data);
  const points = (side) =>
    all(`#result td:nth-child(${side + 2}) ins`).map((tag) => +tag.innerText);
  return {
    choices: all("#choices button").length,
    advised: all("#hand .card").findIndex((card) => card.matches(".marked")),
    overflows: document.documentElement.scrollWidth > innerWidth,
    cheers: window.cheers,
    result: $("#result").open && {
      title: $("#result h2").textContent,
      counts: all("#result tbody tr").map(counts),
      points: [0, 1].map((side) => points(side).reduce((sum, each) => sum + each, 0)),
      scores: counts($("#result tfoot")),
    },
  };
}

async function play(browser, input) {
  const touch = input === "touch";
  const viewport = touch ? { width: 360, height: 640 } : { width: 1280, height: 780 };
  const page = await browser.newPage({ viewport, hasTouch: touch, reducedMotion: "reduce" });
  const shoot = (name) => folder && page.screenshot({ path: `${folder}/${name}.png` });
  const seen = { rounds: [], faults: [], overflows: false };
  page.on("pageerror", (error) => seen.faults.push(error.message));
  page.on("console", (line) => line.type() === "error" && seen.faults.push(line.text()));
  await page.route(
    (address) => !address.href.startsWith(url),
    (route) => (seen.faults.push(`asked for ${route.request().url()}`), route.abort()),
  );
  const use = (key, selector) => (touch ? page.tap(selector) : page.keyboard.press(key));

  await page.addInitScript(prepare);
  await page.goto(url);
  await page.evaluate(look, false);
  await page.selectOption("#level", touch ? "easy" : "hard");
  if (touch) await page.tap("#new");

  for (let turn = 0; ; turn++) {
    const { result, choices, overflows, cheers } = await page.evaluate(look, false);
    Object.assign(seen, { cheers, overflows: seen.overflows || overflows });
    if (result) {
      seen.rounds.push(result);
      if (touch || result.title.includes("match")) break;
      await page.keyboard.press("Enter");
      await page.waitForFunction(() => !document.querySelector("#result").open);
    } else if (choices) {
      await use("Enter", "#choices button");
    } else {
      await use("h", "#hint");
      const { advised } = await page.evaluate(look, true);
      if (turn === 7) await shoot(input);
      await use(`${advised + 1}`, "#hand .marked");
    }
  }
  await shoot(`${input}-result`);
  await page.close();
  return seen;
}

const seen = await withChromium(async (browser) => ({
  keyboard: await play(browser, "keyboard"),
  touch: await play(browser, "touch"),
}));
console.log(JSON.stringify(seen));
