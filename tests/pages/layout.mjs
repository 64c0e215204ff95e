// Lays a page out at each width and on each paper, and prints what overlaps or is cut off.
// The arguments are the page, and a folder for its PDFs and screenshots.

import { pathToFileURL } from "node:url";

import { withChromium } from "../javascript/scripts/chromium.mjs";

const WIDTHS = [360, 667, 768, 844, 1280];
const PRINTED_WIDTHS = { A4: 703, Letter: 725 }; // In pixels, within the margins of report.css.

function faultsOfThePage(isPaper) {
  const faults = [];
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push("the page scrolls sideways");
  for (const cell of document.querySelectorAll("td, th, dt, dd, h1, h2, section")) {
    const box = cell.getBoundingClientRect();
    const name = cell.textContent.trim().replace(/\s+/g, " ").slice(0, 40);
    if (box.width && cell.scrollWidth > cell.clientWidth + 1) faults.push(`overflows: ${name}`);
    const scrolls = !isPaper && cell.closest(".scroll");
    const edge = cell.parentElement.closest("section")?.getBoundingClientRect().right ?? clientWidth;
    if (!scrolls && box.right > edge + 1) faults.push(`cut off: ${name}`);
  }
  for (const table of isPaper ? [] : document.querySelectorAll(".scroll")) {
    table.scrollLeft = table.scrollWidth;
    const name = table.querySelector("tbody th");
    if (name?.getBoundingClientRect().left < table.getBoundingClientRect().left - 1) {
      faults.push(`scrolls away: ${name.textContent.trim()}`);
    }
    table.scrollLeft = 0;
  }
  return faults;
}

const [file, folder] = process.argv.slice(2);
const found = await withChromium(async (browser) => {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  const faults = {};
  for (const width of WIDTHS) {
    await page.setViewportSize({ width, height: 800 });
    faults[width] = await page.evaluate(faultsOfThePage, false);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${folder}/${width}.png`, fullPage: true });
  }
  await page.emulateMedia({ media: "print" });
  for (const [format, width] of Object.entries(PRINTED_WIDTHS)) {
    await page.setViewportSize({ width, height: 1000 });
    faults[format] = await page.evaluate(faultsOfThePage, true);
    await page.pdf({ path: `${folder}/${format}.pdf`, format });
  }
  return { faults, texts: await page.locator("h2, td, dd").filter({ visible: true }).allInnerTexts() };
});
console.log(JSON.stringify(found));
