// The course of a match. The bot takes three lines: createBot, bot.choose and bot.assess.

import { createBot, LEVELS, STRENGTHS } from "./bot/index.mjs";
import { askPlayer, askToGoOn, listen } from "./input.mjs";
import { atCut, BOT, endingOf, newMatch, play, positionOf, viewOf, YOU } from "./match.mjs";
import { load, save, savedByAnotherTab } from "./storage.mjs";
import { $, element } from "./view/dom.mjs";
import { celebrate, draw, newsOf, say, translate } from "./view/table.mjs";
import { chooseLanguage, LANGUAGES, words } from "./words/index.mjs";

const bot = createBot();

// The dial's stops: every fifth strength, then expert. A bot with no strengths has its levels.
const STOPS = STRENGTHS ? [...Array.from({ length: 21 }, (_, at) => 5 * at), "expert"] : LEVELS;
const stopOf = (level) => STRENGTHS?.[level] ?? level;
const optionsAt = (stop) => (typeof stop === "number" ? { strength: stop } : { level: stop });

let state; // { language, level, match }. The page shows this and nothing else, and it is saved.
let playing = new AbortController();

function change(part) {
  state = { ...state, ...part };
  save(state);
}

function restore() {
  const { language, level, match = newMatch(11), unreadable } = load();
  change({
    language: chooseLanguage(language),
    level: STOPS.includes(level) ? level : stopOf("hard"),
    match,
  });
  restart(unreadable ? words.unreadable : "");
}

/** Drops whatever the page was doing, and goes on from `state`. */
function restart(notice = "") {
  playing.abort();
  playing = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  translate();
  showDial();
  playOn(notice, playing.signal).catch((error) => say(words.stopped(error.message)));
}

async function playOn(notice, signal) {
  /** Waits, and never returns if the page has restarted meanwhile. */
  const unlessLeft = (promise) =>
    promise.then((value) => (signal.aborted ? new Promise(() => {}) : value));
  const pause = (ms) => unlessLeft(rest(ms));

  for (; ; notice = "") {
    const { match } = state;
    const position = positionOf(match);
    const news = notice || newsOf(position);
    const ending = endingOf(position);
    draw({ ...position, scores: ending?.scores ?? position.scores });
    if (ending) {
      await unlessLeft(askToGoOn(position, ending, signal));
      const next = ending.winner === null ? [match.round + 1, ending.scores] : [];
      change({ match: newMatch(match.target, ...next) });
      continue;
    }

    const view = viewOf(position);
    let move;
    if (position.turn === YOU) {
      move = await unlessLeft(askPlayer(position, news, () => bot.assess(view), signal));
    } else {
      say(atCut(position) ? words.botCuts(position.cut.card) : news);
      const thought = bot.choose(view, optionsAt(state.level));
      [move] = await unlessLeft(Promise.all([thought, rest(atCut(position) ? 1300 : 600)]));
    }
    const after = play(position, move);
    change({ match: { ...match, moves: [...match.moves, move] } }); // A reload takes nothing back.

    say(newsOf(after));
    if (move.includes(":")) {
      draw(position, move);
      await pause(position.turn === BOT ? 1200 : 600);
    }
    if (after.last.shkobba) {
      draw(after);
      celebrate(position.turn);
      await pause(1500);
    } else if (!atCut(position) && after.hands.flat().length === 0) {
      draw(after);
      await pause(after.last.leftovers.length ? 1500 : 800);
    }
  }
}

/** Waits that long, and then for as long as a dialog hides the table. */
async function rest(ms) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  const dialog = $("dialog[open]");
  if (dialog) await new Promise((go) => dialog.addEventListener("close", go, { once: true }));
}

function showDial() {
  const { level } = state;
  const name = words.levels[LEVELS.find((each) => level === stopOf(each))];
  const text = name && typeof level === "number" ? `${name} · ${level}` : (name ?? level);
  $("#level").textContent = text;
  Object.assign($("#dial"), { max: STOPS.length - 1, value: STOPS.indexOf(level) });
  $("#dial").ariaValueText = text;
}

$("#levels").append(...LEVELS.map((level) => new Option("", STOPS.indexOf(stopOf(level)))));
$("#dial").oninput = ({ target }) => {
  change({ level: STOPS[target.value] });
  showDial();
};

// The target is part of a match, so it is chosen here, as one begins.
$("#open-new").onclick = () => {
  const { scores, winner = null } = endingOf(positionOf(state.match)) ?? state.match;
  const begun = state.match.round > 0 || state.match.moves.length > 0;
  $("#loss").textContent = begun && winner === null ? words.loss(...scores) : "";
  $("#new").showModal();
};
$("#new").onsubmit = ({ submitter }) => {
  if (!submitter.value) return;
  change({ match: newMatch(Number(submitter.value)) });
  restart();
  $("#hand").focus();
};

$("#open-rules").onclick = () => $("#rules").showModal();

for (const [language, { name, shortName }] of Object.entries(LANGUAGES)) {
  const button = Object.assign(element("button", "", shortName), { lang: language });
  button.ariaLabel = button.title = name;
  button.onclick = () => {
    change({ language: chooseLanguage(language) });
    restart();
  };
  $("#languages").append(button);
}

// A tab that is come back to takes up the match where another one left it.
onfocus = onpageshow = () => savedByAnotherTab() && restore();

listen();
restore();
