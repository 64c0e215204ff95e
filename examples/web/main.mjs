// The course of a match. The bot takes three lines: createBot, bot.choose and bot.assess.

import { createBot, LEVELS, STRENGTHS } from "./bot/index.mjs";
import { askPlayer, askToGoOn, askToRetry, ignoreInputNear, listen } from "./input.mjs";
import { atCut, endingOf, newMatch, play, positionOf, roleOf, viewOf, YOU } from "./match.mjs";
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

/** Takes up what is saved. If another tab saved it, that tab may be about to move for a bot. */
function restore(patience = 0) {
  const { language, level, match = newMatch({ players: 2, target: 11 }), unreadable } = load();
  change({
    language: chooseLanguage(language),
    level: STOPS.includes(level) ? level : stopOf("hard"),
    match,
  });
  restart(unreadable ? words.unreadable : "", patience);
}

/** Drops whatever the page was doing, and goes on from `state`. */
function restart(notice = "", patience = 0) {
  playing.abort();
  playing = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  translate(state.match.players);
  showDial();
  const { signal } = playing;
  playOn(notice, patience, signal).catch((error) => askToRetry(error, signal).then(() => restart()));
}

async function playOn(notice, patience, signal) {
  /** Waits, and never returns if the page has restarted meanwhile. */
  const unlessLeft = (promise) =>
    promise.then((value) => (signal.aborted ? new Promise(() => {}) : value));
  const pause = (ms) => unlessLeft(rest(ms));

  for (; ; notice = "", patience = 0) {
    const { match } = state;
    const position = positionOf(match);
    const news = notice || newsOf(position);
    const ending = endingOf(position);
    draw({ ...position, scores: ending?.scores ?? position.scores });
    if (ending) {
      await unlessLeft(askToGoOn(position, ending, signal));
      if (savedByAnotherTab()) return restore();
      const next = ending.winner === null ? [match.round + 1, ending.scores] : [];
      change({ match: newMatch(match, ...next) });
      continue;
    }

    const view = viewOf(position);
    let move;
    if (position.turn === YOU) {
      move = await unlessLeft(askPlayer(position, news, () => bot.assess(view), signal));
    } else {
      const role = roleOf(position.turn, position);
      say(atCut(position) ? words.did[role].cut(position.cut.card) : news);
      const thought = bot.choose(view, optionsAt(role === "partner" ? stopOf("hard") : state.level));
      const reading = rest(patience + (atCut(position) ? 1300 : 600));
      [move] = await unlessLeft(Promise.all([thought, reading]));
    }
    if (savedByAnotherTab()) return restore(); // This move was for a position that is gone.
    const after = play(position, move);
    change({ match: { ...match, moves: [...match.moves, move] } }); // A reload takes nothing back.

    say(newsOf(after));
    if (move.includes(":")) {
      draw(position, move);
      await pause(position.turn === YOU ? 600 : 1200);
    }
    if (after.last.shkobba) {
      draw(after);
      celebrate(position.turn % 2 === YOU);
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

// The players and the target are part of a match, so they are chosen here, as one begins.
$("#open-new").onclick = () => {
  const { scores, winner = null } = endingOf(positionOf(state.match)) ?? state.match;
  const begun = state.match.round > 0 || state.match.moves.length > 0;
  $("#loss").textContent = begun && winner === null ? words.loss(...scores) : "";
  $("#new form").elements.players.value = state.match.players;
  $("#new").showModal();
};
$("#new").onsubmit = ({ submitter, target: form }) => {
  if (!submitter.value) return;
  const [players, target] = [form.elements.players.value, submitter.value].map(Number);
  change({ match: newMatch({ players, target }) });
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

// Every tab shows the one saved match. A tab that slept hears nothing, so it looks when it wakes.
onstorage = onfocus = onpageshow = onpointerdown = (event) => {
  if (!savedByAnotherTab()) return;
  ignoreInputNear(event);
  restore(event.type === "storage" ? 5000 : 0);
};

listen();
restore();
