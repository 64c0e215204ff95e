// Headless Chromium for the other scripts here. The variable CHROMIUM is the program's path.
// Its JavaScript engine gets the flags that Node's was given.

import { chromium } from "playwright-core";

export const launchChromium = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", `--js-flags=${process.execArgv.join(" ")}`],
  });

export async function withChromium(use) {
  const browser = await launchChromium();
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** An empty page that may import what the server at this address serves. */
export async function blankPageAt(browser, url) {
  const page = await browser.newPage();
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(url);
  await page.unroute(url); // Or every request would pass through the test's process.
  return page;
}
