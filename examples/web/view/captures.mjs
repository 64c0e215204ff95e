// The captures that a card can make, as buttons in whole rows. If some are out of view, another
// button counts them, and brings on the next rows.

import { element } from "./dom.mjs";

export function captureList(buttons) {
  const list = element("div", "options", ...buttons);
  const more = element("button", "choice plain");
  // The arrow keys and a screen reader reach every capture without it.
  Object.assign(more, { id: "more", tabIndex: -1, ariaHidden: true, dir: "ltr", hidden: true });

  function unseen() {
    const { top, bottom } = list.getBoundingClientRect();
    const boxes = buttons.map((button) => button.getBoundingClientRect());
    return boxes.filter((box) => box.top < top || box.bottom > bottom).length;
  }
  function count() {
    more.hidden = !unseen();
    more.textContent = `+${unseen()}`; // The button itself may have pushed another out of view.
  }
  const watcher = new ResizeObserver(() => {
    if (!list.isConnected) return watcher.disconnect();
    requestAnimationFrame(count); // Showing the button resizes the list, which must not be now.
  });
  watcher.observe(list);
  list.onscroll = count;
  list.addEventListener("focusin", ({ target }) => target.scrollIntoView({ block: "nearest" }));
  more.onmousedown = (event) => event.preventDefault(); // The focus stays with the choice.
  more.onclick = () => {
    const isAtEnd = list.scrollTop + list.clientHeight > list.scrollHeight - 2;
    list.scrollTop = isAtEnd ? 0 : list.scrollTop + list.clientHeight;
  };
  return [list, more];
}
