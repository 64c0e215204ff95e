// Headless Chromium for the other scripts here. The variable CHROMIUM is the program's path.
// Its JavaScript engine gets the flags that Node's was given.

import { chromium } from "playwright-core";

export async function withChromium(use) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", `--js-flags=${process.execArgv.join(" ")}`],
  });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}
