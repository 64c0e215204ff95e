// Runs a plain script in a page of Chromium, and prints the first thing that it logs.
//
//   node in_page.mjs SCRIPT

import { withChromium } from "./chromium.mjs";

await withChromium(async (browser) => {
  const page = await browser.newPage();
  const logged = page.waitForEvent("console", { timeout: 0 });
  await page.addScriptTag({ path: process.argv[2] });
  console.log((await logged).text());
});
