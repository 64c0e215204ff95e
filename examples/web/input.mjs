// What the player does: a move, a choice among captures, a hint, and the keys.
//
// The page never puts the focus on a control that makes a move, so a stray Enter makes none.

import { cardsOf } from "./bot/index.mjs";
import { atCut, without } from "./match.mjs";
import { captureList } from "./view/captures.mjs";
import { $, all, element, withCards } from "./view/dom.mjs";
import { showResult } from "./view/scores.mjs";
import { mark, say, sayHint } from "./view/table.mjs";
import { words } from "./words/index.mjs";

const DOUBLE_TAP = { ms: 500, pixels: 30 };

/**
 * Offers the legal moves until the player has made one. A card with several captures opens a
 * choice, which a button settles, or else taps on the table until one capture is left.
 */
export function askPlayer(view, news, assess, signal) {
  const moves = [...view.legal].sort((a, b) => cardsOf(a).length - cardsOf(b).length);
  const hand = all("#hand .card");
  let picked = []; // While a choice is open: the card from the hand, then those from the table.
  let hinted = [];

  const fits = (cards) => picked.every((card) => cards.includes(card));
  const options = () => moves.filter((move) => fits(cardsOf(move)));
  // A hint stays lit only while it can still be played, so a lit card never leads to another move.
  const light = () => mark(hinted.length && fits(hinted) ? hinted : picked, picked);

  return question(signal, (answer, isOpen) => {
    const cancel = choice("✕", () => pick([]));
    const name = { ariaLabel: words.cancel, title: words.cancel };
    Object.assign(cancel, { id: "cancel", className: "choice plain", ...name });

    function show() {
      const offered = picked.length || atCut(view) ? options() : [];
      const takeable = picked.length ? offered.flatMap(cardsOf) : [];
      const buttons = offered.map(moveButton);
      if (picked.length) offer(...captureList(buttons), cancel);
      else offer(...buttons);
      for (const card of hand) {
        card.ariaExpanded = card.dataset.card === picked[0] ? "true" : null;
        enable(card, () => pick(card.dataset.card === picked[0] ? [] : [card.dataset.card]));
      }
      for (const card of all("#table .card")) {
        const name = card.dataset.card;
        const toggled = picked.includes(name) ? without(picked, [name]) : [...picked, name];
        enable(card, takeable.includes(name) ? () => pick(toggled) : null);
      }
      light();
      $(".options .marked")?.scrollIntoView({ block: "nearest" });
    }

    function pick(cards) {
      const [wasOpen] = picked;
      picked = cards;
      if (picked.length && options().length === 1) return answer(options()[0]);
      say(picked.length ? words.whichCapture(picked[0]) : words.yourTurn);
      show();
      $(picked.length ? "#choices" : `#hand [data-card="${wasOpen}"]`).focus();
    }

    function moveButton(move) {
      const taken = cardsOf(move).slice(1).join(" + ");
      const button = choice(taken || words[move], () => answer(move));
      button.dataset.move = move;
      button.onfocus = button.onpointerenter = () => mark(cardsOf(move), picked);
      button.onblur = button.onpointerleave = () => isOpen() && light();
      return button;
    }

    enable($("#hint"), async () => {
      const assessment = await assess().catch(reportFailure);
      if (!assessment || !isOpen()) return;
      hinted = cardsOf(assessment.move);
      picked = []; // The best move may be another card's.
      sayHint(assessment, view);
      show();
    });
    say(`${news} ${atCut(view) ? words.youCut(view.cut.card) : words.yourTurn}`);
    show();
  });
}

/**
 * Shows a round's result until the player goes on. Esc only uncovers the table. Gives the strength
 * that is `offered`, if the player takes it.
 */
export function askToGoOn(position, offered, signal) {
  return question(signal, (answer) => {
    say(showResult(position));
    offer(choice($("#go-on").textContent, () => answer(null)));
    $("#choices").focus(); // The dialog gives the focus back to here.
    Object.assign($("#suited"), { hidden: offered === null, textContent: words.playAt(offered) });
    $("#result").onsubmit = ({ submitter }) => answer(submitter === $("#suited") ? offered : null);
    $("#result").showModal();
  });
}

/** Waits until the player asks to try again. */
export function askToRetry(error, signal) {
  if (signal.aborted) return new Promise(() => {});
  reportFailure(error);
  return question(signal, (answer) => offer(choice(words.retry, answer)));
}

/** The player is told in plain words, and the cause goes to the console. */
function reportFailure(error) {
  console.error(error);
  say(words.stopped);
}

/** Runs `ask`, and takes back every control once it is answered or `signal` drops it. */
function question(signal, ask) {
  let open = true;
  function close() {
    open = false;
    signal.removeEventListener("abort", close);
    offer();
    for (const control of all("#hint, #hand .card, #table .card")) enable(control, null);
  }
  signal.addEventListener("abort", close);
  return new Promise((resolve) => {
    function answer(value) {
      close();
      $("#result").close();
      $("#hand").focus();
      resolve(value);
    }
    ask(answer, () => open);
  });
}

function enable(control, onclick) {
  control.onclick = onclick;
  control.classList.toggle("live", Boolean(onclick));
  if (control.matches("button")) control.ariaDisabled = !onclick;
}

const choice = (text, onclick) =>
  Object.assign(element("button", "choice", ...withCards(text)), { onclick });

function offer(...controls) {
  const hadFocus = $("#choices").contains(document.activeElement);
  $("#choices").replaceChildren(...controls);
  if (hadFocus) $(controls.length ? "#choices" : "#hand").focus();
}

export function listen() {
  addEventListener("pointerdown", (event) => (lastTouch = event), { capture: true });
  addEventListener("click", dropSecondTap, { capture: true });
  addEventListener("keydown", dropSecondPress, { capture: true });
  addEventListener("keydown", onKey);
  // Whoever sets the dial with a pointer expects the keys to stay with the cards.
  $("#dial").onpointerup = () => $("#hand").focus();
}

// The second half of a double tap, or of a key pressed twice, lands on whatever the first half has
// put in its place, before anyone could have seen that. So it is dropped, and so is a tap or a key
// that comes just as another tab's match replaces this one's.

let lastTouch, lastTap, lastPress, lastSwitch;
export const ignoreInputNear = (event) => (lastSwitch = event);
const soonAfter = (last, event) => last && event.timeStamp - last.timeStamp < DOUBLE_TAP.ms;

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

function dropSecondTap(event) {
  if (event.detail === 0) return; // A key made this click.
  const near = Math.hypot(event.x - lastTap?.x, event.y - lastTap?.y) < DOUBLE_TAP.pixels;
  const control = event.target.closest(".live, button:not([aria-disabled=true], #more)");
  // The table's cards may lie closer together than a finger can aim twice.
  const onTable = [control, lastTap?.control].every((each) => each?.closest("#table"));
  const isAgain = near && soonAfter(lastTap, event) && !(onTable && control !== lastTap.control);
  if (isAgain || soonAfter(lastSwitch, lastTouch ?? event)) drop(event);
  else if (control) lastTap = { control, x: event.x, y: event.y, timeStamp: event.timeStamp };
}

function dropSecondPress(event) {
  const acts = event.key === "Enter" || (event.key === " " && event.target.matches("button"));
  const again = event.repeat || (event.code === lastPress?.code && soonAfter(lastPress, event));
  if ((again || soonAfter(lastSwitch, event)) && (acts || placeOf(event))) drop(event);
  else lastPress = event;
}

/** 1, 2 or 3, by place on the keyboard, so that French and Arabic layouts work too. */
const placeOf = (event) => /^(?:Digit|Numpad)([123])$/.exec(event.code)?.[1];

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  const onDial = event.target === $("#dial");
  if (placeOf(event) && $(".options")) $(".options").children[placeOf(event) - 1]?.focus();
  else if (placeOf(event)) $("#hand").children[placeOf(event) - 1]?.click();
  else if (event.code === "KeyH") $("#hint").click();
  else if (onDial && ["Enter", "Escape"].includes(event.key)) $("#hand").focus();
  else if (event.key === "Escape") $("#cancel")?.click();
  else if (!onDial && ["ArrowLeft", "ArrowRight"].includes(event.key)) {
    const controls = all("#choices button:not(#more), #hand button");
    const index = controls.indexOf(document.activeElement);
    const onwards = (event.key === "ArrowRight") === (document.dir === "ltr");
    controls.at((onwards ? index + 1 : Math.max(index, 0) - 1) % controls.length)?.focus();
  } else return;
  event.preventDefault();
}
