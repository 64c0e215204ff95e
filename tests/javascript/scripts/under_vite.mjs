// Opens an app in Chromium under Vite's development server and as a production build, and prints
// what it showed and fetched each time.
//
//   node under_vite.mjs APP_FOLDER

import { build, createServer, preview } from "vite";
import { withChromium } from "./chromium.mjs";

const address = { host: "127.0.0.1", port: 0 };
const config = { root: process.argv[2], logLevel: "error", server: address, preview: address };

async function visit(browser, server) {
  const page = await browser.newPage();
  const fetched = [];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  page.on("pageerror", (error) => console.error(error));
  try {
    await page.goto(server.resolvedUrls.local[0]);
    return { text: await page.locator("output").textContent({ timeout: 120_000 }), fetched };
  } finally {
    await server.close();
  }
}

await withChromium(async (browser) => {
  const development = await visit(browser, await (await createServer(config)).listen());
  await build(config);
  const production = await visit(browser, await preview(config));
  console.log(JSON.stringify({ development, production }));
});
