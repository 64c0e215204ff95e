// A bot that stays loading in a browser, until the test calls `fail`.

export * from "./real.mjs";

if (globalThis.document) await new Promise((_, reject) => (globalThis.fail = reject));
