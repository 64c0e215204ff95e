// The course of a match. It gives the bot `viewOf` the record so far, and at the end the record.

import { BOT, createBot, LEVELS, playCard, STRENGTHS, viewOf } from "./bot/index.mjs";
import { askPlayer, askToGoOn, askToRetry, ignoreInputNear, listen } from "./input.mjs";
import { atCut, newMatch, positionOf, roleOf, withMove, withRound, YOU } from "./match.mjs";
import { load, save, savedByAnotherTab } from "./storage.mjs";
import { $, element } from "./view/dom.mjs";
import { showReview } from "./view/review.mjs";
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
  const { language, level, match = newMatch(), unreadable } = load();
  change({
    language: chooseLanguage(language),
    level: STOPS.includes(level) ? level : stopOf("medium"),
    match,
  });
  restart(unreadable ? words.unreadable : "", patience);
}

/** Drops whatever the page was doing, and goes on from `state`. */
function restart(notice = "", patience = 0) {
  playing.abort();
  playing = new AbortController();
  $("#result").close(); // The player opened any other dialog, and only the player closes it.
  translate(state.match.rules);
  showDial();
  showLoss();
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
    const { ending } = position;
    draw({ ...position, scores: ending?.scores ?? position.scores });
    if (ending) {
      const isOver = ending.winner !== null;
      const review = await unlessLeft(isOver ? reviewOf(match) : Promise.resolve());
      await pause(0);
      showReview(match, review);
      const suited = 5 * Math.round((review?.strength.estimate ?? NaN) / 5);
      const offered = STOPS.includes(suited) && suited !== state.level ? suited : null;
      const level = await unlessLeft(askToGoOn(position, offered, signal));
      if (savedByAnotherTab()) return restore();
      const { players, target } = match.rules;
      change({ match: isOver ? newMatch({ players, target }) : withRound(match), level: level ?? state.level });
      translate(state.match.rules);
      showDial();
      continue;
    }

    const view = viewOf(match);
    let move;
    if (position.turn === YOU) {
      move = await unlessLeft(askPlayer(view, news, () => bot.assess(view), signal));
    } else {
      const role = roleOf(position.turn, position);
      say(atCut(position) ? words.did[role].cut(position.cut.card ?? words.aCard) : news);
      const thought = bot.choose(view, optionsAt(role === "partner" ? stopOf("hard") : state.level));
      const reading = rest(patience + (atCut(position) ? 1300 : 600));
      [move] = await unlessLeft(Promise.all([thought, reading]));
    }
    if (savedByAnotherTab()) return restore(); // This move was for a position that is gone.
    change({ match: withMove(match, move) }); // A reload takes nothing back.

    const { hands, deck } = atCut(position) ? position : playCard(position, move); // Before any deal.
    const after = { ...positionOf(state.match), hands, deck };
    say(newsOf(after));
    if (move.includes(":")) {
      draw(position, move);
      await pause(position.turn === YOU ? 600 : 1200);
    }
    if (after.last.shkobba) {
      draw(after);
      celebrate(position.turn % 2 === YOU);
      await pause(1500);
    } else if (!atCut(position) && hands.flat().length === 0) {
      draw(after);
      await pause(after.last.leftovers.length ? 1500 : 800);
    }
  }
}

/** The match goes on without a review if the export has none, or if it fails. */
const reviewOf = async (match) => bot.review?.(match, { seat: YOU }).catch(console.error);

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

function showLoss() {
  const { round, last, ending, ...position } = positionOf(state.match);
  const { scores, winner = null } = ending ?? position;
  $("#loss").textContent = (round > 0 || last) && winner === null ? words.loss(...scores) : "";
}

// The players and the target are part of a match, so they are chosen here, as one begins.
for (const value of new Set([11, 21, BOT.rules.target].sort((a, b) => a - b)))
  $("#new .plain").before(Object.assign(element("button", "choice"), { value }));
$("#open-new").onclick = () => {
  showLoss();
  $("#new form").elements.players.value = state.match.rules.players;
  $("#new").showModal();
};
$("#new .players").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // It would press the first button, which gives the match up.
  event.target.checked = true;
};
$("#new").onsubmit = ({ submitter, target: form }) => {
  if (!submitter.value) return;
  const [players, target] = [form.elements.players.value, submitter.value].map(Number);
  change({ match: newMatch({ players, target }) });
  $("#new").close();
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
