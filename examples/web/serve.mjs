// Serves the table and an export, on this computer only. Any static host can do the same.
//
//   npm start -- [EXPORT_FOLDER] [PORT]

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const [folder = "build/bot", port = "8000"] = process.argv.slice(2);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const EXPORT = resolve(process.env.INIT_CWD ?? ".", folder);
const CURRENT = resolve(process.env.INIT_CWD ?? ".", "build/bot");
const RUNTIME = here("../../node_modules/onnxruntime-web/dist");
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
  ".onnx": "application/octet-stream",
};

function stop(message) {
  console.error(`Error: ${message}`);
  process.exit(2);
}

if (!/^\d+$/.test(port) || port > 65535) stop(`"${port}" is not a port.`);

// The page finds each file under the first of these paths that its own begins with.
const places = [
  ["/bot/", EXPORT],
  ["/ort/", RUNTIME],
  ["/", here(".")],
];
const load = (...path) => import(pathToFileURL(join(...path)));
const readsRecords = (place) => load(place, "bot.mjs").then(({ viewOf }) => viewOf, () => false);
let entry = join(EXPORT, "index.mjs");
try {
  (await load(entry)).createBot();
} catch {
  if (!existsSync(join(EXPORT, "policy.onnx")))
    stop(`${folder} is not an export. Run: shkobba export hard --out ${folder}`);
  if (!existsSync(RUNTIME)) stop(`${folder} needs onnxruntime-web, which is missing. Run: npm ci`);
  console.error(`${folder} has no createBot, so it plays through loadBot and an ONNX runtime.`);
  entry = here("onnx-bot.mjs");
}
if (!(await readsRecords(EXPORT))) {
  if (!(await readsRecords(CURRENT)))
    stop(`${folder} is of an earlier release, so the table needs a current export for the rules. Run: shkobba export hard --out build/bot`);
  places.unshift(["/bot/own.mjs", entry], ["/current/", CURRENT]);
  entry = here("earlier-bot.mjs");
}
places.unshift(["/bot/index.mjs", entry]);

const server = createServer(async (request, response) => {
  const path = request.url.split("?")[0].replace(/^\/$/, "/index.html");
  const type = /^(\/\w[\w.-]*)+$/.test(path) && TYPES[extname(path)];
  const [prefix, place] = type ? places.find(([start]) => path.startsWith(start)) : [];
  const content =
    type && (await readFile(join(place, path.slice(prefix.length))).catch(() => null));
  if (content) response.writeHead(200, { "content-type": type }).end(content);
  else response.writeHead(404).end("Not found");
});
server.on("error", (error) => stop(`${error.message}. Name another port after the folder.`));
server.listen(Number(port), "127.0.0.1", () => {
  console.log(`The table is at http://127.0.0.1:${server.address().port}/`);
});
