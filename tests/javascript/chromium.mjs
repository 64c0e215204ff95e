// Headless Chromium for the other scripts here. The variable CHROMIUM is the program's path.

import { chromium } from "playwright-core";

export async function withChromium(use) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}
