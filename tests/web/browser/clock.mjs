// Runs in the page before main.mjs. Its pauses take no time, its cards don't glide, and its events
// carry a time that only the test moves on.

let state = 11;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

Element.prototype.animate = () => {};

const later = setTimeout;
window.setTimeout = (task, ms) => {
  if (ms >= 30_000) return later(task, ms); // WebKit's driver times its scripts with this.
  return window.frozen && ms ? 0 : later(task);
};

// Each tap or key comes a second after the last, unless it is the second half of a double one.
let time = 0;
const stamp = (event) =>
  Object.defineProperty(event, "timeStamp", { value: (time += window.hurried ? 100 : 1000) });
for (const type of ["click", "keydown", "pointerdown", "storage", "pageshow"])
  addEventListener(type, (event) => (type !== "click" || event.detail) && stamp(event), true);
addEventListener("focus", stamp);

window.cheers = 0;
new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes]);
  window.cheers += added.filter((node) => node.classList?.contains("cheer")).length;
}).observe(document, { childList: true, subtree: true });
