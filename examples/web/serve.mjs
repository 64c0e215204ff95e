// Serves the table, an export and the runtime on this computer only.
//
//   npm start -- [EXPORT_FOLDER] [PORT]

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [folder = "build/bot", port = "8000"] = process.argv.slice(2);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const FOLDERS = {
  "/": here("."),
  "/bot/": resolve(process.env.INIT_CWD ?? ".", folder),
  "/ort/": here("../../node_modules/onnxruntime-web/dist"),
};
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
if (!existsSync(FOLDERS["/ort/"])) stop("onnxruntime-web is missing. Run: npm ci");
if (!existsSync(join(FOLDERS["/bot/"], "policy.onnx"))) {
  stop(`${folder} has no policy.onnx. Run: shkobba export hard --out ${folder}`);
}

const server = createServer(async (request, response) => {
  const [, prefix, name = "index.html"] =
    /^(\/(?:\w+\/)?)(\w[\w.-]*)?(?:\?|$)/.exec(request.url) ?? [];
  const type = FOLDERS[prefix] && TYPES[extname(name)];
  const content = type && (await readFile(join(FOLDERS[prefix], name)).catch(() => null));
  if (content) response.writeHead(200, { "content-type": type }).end(content);
  else response.writeHead(404).end("Not found");
});
server.on("error", (error) => stop(`${error.message}. Name another port after the folder.`));
server.listen(Number(port), "127.0.0.1", () => {
  console.log(`The table is at http://127.0.0.1:${server.address().port}/`);
});
