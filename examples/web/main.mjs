// The course of a match. The bot takes three lines: loadBot, bot.choose and bot.assess.

import * as ort from "./ort/ort.wasm.min.mjs";
import { cardsOf, LEVELS, loadBot } from "./bot/bot.mjs";
import { atCut, dealIfDue, finishRound, movesIn, newMatch, play, viewOf } from "./match.mjs";
import {
  $,
  button,
  celebrate,
  describe,
  draw,
  mark,
  say,
  showResult,
  showRound,
} from "./table.mjs";

const [YOU, BOT] = [0, 1];

let bot;
let match = new AbortController();

async function playMatch() {
  match.abort();
  const { signal } = (match = new AbortController());
  /** Waits, and never returns if a new match has begun meanwhile. */
  const unlessLeft = (promise) =>
    promise.then((value) => (signal.aborted ? new Promise(() => {}) : value));
  const pause = (ms) => unlessLeft(new Promise((resolve) => setTimeout(resolve, ms)));

  let position = newMatch(Number($("#target").value));
  let news = "";
  $("#target").onchange = ({ target: { value } }) => {
    // A match that is already past the new target goes on to the old one.
    if (Math.max(...position.scores) < value) position.rules.target = Number(value);
    showRound(position);
  };
  while (position) {
    const seat = position.turn;
    draw(position);
    let move;
    if (seat === YOU) {
      move = await askPlayer(position, news, signal);
    } else {
      say(atCut(position) ? "The bot cuts." : news);
      await pause(atCut(position) ? 1300 : 600);
      move = await unlessLeft(bot.choose(viewOf(position), { level: $("#level").value }));
    }

    news = describe(move, position, seat === YOU ? "You" : "The bot");
    say(news);
    if (!atCut(position) && move.includes(":")) {
      draw(position, move);
      await pause(seat === BOT ? 1200 : 600);
    }
    const before = position;
    position = play(position, move);
    if (position.shkobbas[seat] > before.shkobbas[seat]) {
      draw(position);
      celebrate(seat === YOU);
      say((news += " Shkobba!"));
      await pause(1500);
    } else if (!atCut(before) && position.hands.flat().length === 0) {
      draw(position);
      await pause(800);
    }

    const ending = finishRound(position);
    if (ending) {
      draw({ ...position, scores: ending.scores });
      await unlessLeft(showResult(position, ending));
      [position, news] = [ending.next, ""];
    } else {
      position = dealIfDue(position);
    }
  }
  start();
}

/** Offers the legal moves until the player has made one. */
function askPlayer(position, news, signal) {
  const moves = movesIn(position);
  const [choices, hint, table] = [$("#choices"), $("#hint"), $("#table")];
  const cards = [...$("#hand").children];
  let asking = true;

  function enable(on) {
    asking = on;
    choices.replaceChildren();
    for (const control of [hint, ...cards]) control.ariaDisabled = !on;
    if (!on) for (const control of [hint, table, ...cards]) control.onclick = null;
    mark([]);
  }

  return new Promise((resolve) => {
    const leave = () => enable(false);
    signal.addEventListener("abort", leave);
    function answer(move) {
      signal.removeEventListener("abort", leave);
      leave();
      resolve(move);
    }

    function offer(options) {
      choices.replaceChildren(...options.map((move) => button(move, () => answer(move))));
      choices.firstChild.focus();
    }

    /** Narrows the moves down to those with a card: first one in the hand, then on the table. */
    function pick(card, among) {
      const options = among.filter((move) => cardsOf(move).includes(card));
      if (options.length === 1) answer(options[0]);
      if (options.length <= 1) return;
      say("Which cards do you take?");
      offer(options);
      table.onclick = ({ target }) => pick(target.closest(".card")?.dataset.card, options);
    }

    enable(true);
    for (const card of cards) card.onclick = () => pick(card.dataset.card, moves);
    hint.onclick = async () => {
      const { move, chance } = await bot.assess(viewOf(position));
      if (!asking) return;
      const percent = Math.min(99, Math.max(1, Math.round(100 * chance)));
      say(`Hint: ${describe(move, position)} Your chance of winning is ${percent}%.`);
      choices.querySelector(`[data-move="${move}"]`)?.focus();
      mark(cardsOf(move));
    };
    say(
      atCut(position) ? "You cut. Keep this card, or throw it on the table?" : `${news} Your turn.`,
    );
    if (atCut(position)) offer(moves);
    else if (document.activeElement === document.body) $("#hand").focus();
  });
}

function onKey(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || $("#result").open) return;
  // By place on the keyboard, so that French and Arabic layouts work too.
  if (/^(Digit|Numpad)[123]$/.test(event.code)) $("#hand").children[event.code.at(-1) - 1]?.click();
  else if (event.code === "KeyH") $("#hint").click();
  else if (/^Arrow(Left|Right)$/.test(event.key) && !event.target.matches("select")) {
    const controls = [...document.querySelectorAll("#choices button, #hand button")];
    const index = controls.indexOf(document.activeElement);
    const next = event.key === "ArrowRight" ? index + 1 : Math.max(index, 0) - 1;
    controls.at(next % controls.length)?.focus();
  } else return;
  event.preventDefault();
}

const start = () => playMatch().catch((error) => say(`The match has stopped: ${error.message}`));

try {
  ort.env.wasm.numThreads = 1;
  bot = await loadBot(ort, "bot/policy.onnx");
  for (const option of $("#level").options) option.disabled = !LEVELS.includes(option.value);
  document.onkeydown = onKey;
  $("#new").onclick = start;
  start();
} catch (error) {
  say(`The bot could not be loaded: ${error.message}`);
}
