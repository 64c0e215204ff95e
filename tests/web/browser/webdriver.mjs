// Firefox and WebKit through WebDriver, behind the part of Playwright's interface that these tests
// use. Playwright drives only its own builds of them. A tap is a click of the mouse here.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const KEYS = {
  Enter: "\uE006",
  Escape: "\uE00C",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowRight: "\uE014",
};

const DRIVERS = {
  firefox: ["geckodriver", { "moz:firefoxOptions": { args: ["-headless"] } }],
  webkit: ["WebKitWebDriver", {}],
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function launchByDriver(browser) {
  const [[program, alwaysMatch], port] = [DRIVERS[browser], await freePort()];
  const driver = spawn(program, [`--port=${port}`], { stdio: "ignore" });
  process.on("exit", () => driver.kill());
  let address = `http://127.0.0.1:${port}`;
  async function send(path, body, method = body ? "POST" : "GET") {
    const headers = { "content-type": "application/json" };
    const response = await fetch(address + path, { method, headers, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}. ${value.message}`);
    return value;
  }
  while (!(await send("/status").catch(() => null))) await sleep(100);
  address += `/session/${(await send("/session", { capabilities: { alwaysMatch } })).sessionId}`;

  let front = await send("/window");
  let unused = front;
  async function newPage() {
    const handle = unused ?? (await send("/window/new", { type: "tab" })).handle;
    unused = null;
    return pageOf(async (...command) => {
      if (front !== handle) await send("/window", { handle: (front = handle) });
      return send(...command);
    });
  }
  return {
    newContext: () => ({ newPage, setDefaultTimeout() {} }),
    close: () => send("", undefined, "DELETE").finally(() => driver.kill()),
  };
}

function pageOf(send) {
  let url;
  const evaluate = (code, ...args) => {
    const call = typeof code === "string" ? code : `(${code})(...arguments)`;
    return send("/execute/sync", { script: `return ${call};`, args });
  };
  const act = (type, ...actions) => send("/actions", { actions: [{ type, id: type, actions }] });
  const click = (x, y) =>
    act(
      "pointer",
      { type: "pointerMove", x: Math.round(x), y: Math.round(y), duration: 0 },
      { type: "pointerDown", button: 0 },
      { type: "pointerUp", button: 0 },
    );
  const of = (selector, rest) => evaluate(`document.querySelector(${JSON.stringify(selector)})${rest}`);
  /** WebKit's driver may answer before the page has gone. */
  async function navigate(...command) {
    const left = await evaluate("(window.left = String(Math.random() + Date.now()))");
    await send(...command);
    const hasArrived = `window.left !== "${left}" && document.readyState === "complete"`;
    while (!(await evaluate(hasArrived).catch(() => false))) await sleep(50);
  }
  return {
    evaluate,
    on() {},
    url: () => url,
    goto: (to) => navigate("/url", { url: (url = to) }),
    reload: () => navigate("/refresh", {}),
    goBack: () => navigate("/back", {}),
    bringToFront: () => send("/window"),
    close: () => send("/window", undefined, "DELETE"),
    $: (selector) => of(selector, " !== null"),
    focus: (selector) => of(selector, ".focus()"),
    innerText: (selector) => of(selector, ".innerText"),
    getAttribute: (selector, name) => of(selector, `.getAttribute("${name}")`),
    mouse: { click },
    touchscreen: { tap: click },
    keyboard: {
      press: (name, value = KEYS[name] ?? name) =>
        act("key", { type: "keyDown", value }, { type: "keyUp", value }),
    },
    async waitForFunction(test) {
      while (!(await evaluate(`Boolean((${test})())`))) await sleep(50);
    },
    /** A window is at least 500 pixels wide in Firefox, and about 450 in WebKit. */
    async setViewportSize({ width, height }) {
      const [outer, [x, y]] = [await send("/window/rect"), await evaluate("[innerWidth, innerHeight]")];
      await send("/window/rect", { width: outer.width + width - x, height: outer.height + height - y });
      while ((await evaluate("innerHeight")) !== height) await sleep(50);
    },
  };
}
