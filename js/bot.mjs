// The bot that runs policy.onnx on an ONNX runtime. bot.d.mts describes the exports.

import { BOT } from "./about.mjs";
import { CARDS, cardsOf, CUT_MOVES, moveOf, NUMBERS } from "./game/cards.mjs";
import { ViewError } from "./game/fields.mjs";
import { legalMoves, playCard, roundResult, winnerAt } from "./game/offered.mjs";
import { replay, viewOf } from "./game/replay.mjs";
import { ROUND_MOVES } from "./game/rules.mjs";
import { readView } from "./game/view.mjs";
import { askedIn, botOf, STRENGTHS } from "./play/dial.mjs";
import { assessView, chooseMove } from "./play/player.mjs";
import { runInSlices, signalOf } from "./play/steps.mjs";
import { BOTS, READS_HISTORY } from "export:settings";

export { CARDS, cardsOf, legalMoves, playCard, roundResult, STRENGTHS, ViewError, winnerAt };
export { BOT, replay, viewOf };

export const LEVELS = Object.freeze(Object.keys(BOTS));

export async function loadBot(ort, model, { random = Math.random, ...options } = {}) {
  const usual = botOf(options);
  const session = await ort.InferenceSession.create(locate(model));
  if (!session.outputNames.includes("legal_probability")) {
    await session.release();
    throw new Error("This model is not a policy.onnx that `shkobba export` wrote.");
  }

  let queue = Promise.resolve(); // Some runtimes take only one run at a time.
  function* weigh(view) {
    const outputs = queue.then(() => session.run(inputsOf(ort, view)));
    queue = outputs.catch(() => {});
    return outputsOf(yield outputs);
  }

  const player = { bot: BOTS.hard, weigh, random };
  async function assess(view, asked = {}) {
    return runInSlices(assessView(readView(view), player), signalOf(asked));
  }
  async function choose(view, asked = {}) {
    const bot = botOf(asked, botOf(askedIn(view), usual));
    return runInSlices(chooseMove(readView(view), { ...player, bot }), signalOf(asked));
  }

  await assess(OPENING); // The first run is the slow one.
  return { choose, assess, release: () => queue.then(() => session.release()) };
}

/** Runtimes take a URL only as text, and in Node they take a file only by its path. */
function locate(model) {
  const source = model instanceof URL ? model.href : model;
  const { versions, platform } = globalThis.process ?? {};
  if (!versions?.node || typeof source !== "string" || !/^file:/i.test(source)) return source;
  const { host, pathname } = new URL(source);
  const path = decodeURIComponent(pathname);
  if (platform !== "win32") return path;
  return host ? `//${host}${path}` : path.slice(1); // A share, or else a path like /C:/app.
}

const OPENING = {
  scores: [0, 0],
  shkobbas: [0, 0],
  starter: 0,
  turn: 0,
  seat: 0,
  cut: { card: "7d", choice: null },
  hand: [],
  table: [],
  piles: [[], []],
  last_capturer: null,
  hand_sizes: [0, 0],
  deck_size: 40,
};

function inputsOf(ort, view) {
  const tensor = (values, ...shape) =>
    new ort.Tensor("int32", Int32Array.from(values), [1, ...shape]);
  const set = (cards) => CARDS.map((card) => cards.includes(card));
  const numberOf = (card) => NUMBERS.get(card) ?? -1;
  // Most models are told only of this deal's moves. The empty one is padding.
  const wanted = READS_HISTORY ? ROUND_MOVES : 3 * view.rules.players - 1;
  const moves = ["", ...view.moves].slice(-wanted).map(cardsOf);
  const rules = Object.values(view.rules);
  const played = moves.map(([card]) => numberOf(card));
  const taken = moves.flatMap((cards) => set(cards.slice(1)));
  return {
    rules: tensor(rules, rules.length),
    scores: tensor(view.scores, 2),
    shkobbas: tensor(view.shkobbas, 2),
    starter: tensor([view.starter]),
    turn: tensor([view.turn]),
    last_capturer: tensor([view.last_capturer ?? -1]),
    cut_card: tensor([numberOf(view.cut?.card)]),
    hand: tensor(set(view.hand), 40),
    table: tensor(set(view.table), 40),
    piles: tensor(view.piles.flatMap(set), 2, 40),
    moves_card: tensor(played, moves.length),
    moves_taken: tensor(taken, moves.length, 40),
  };
}

function outputsOf(outputs) {
  const { legal_card, legal_taken, legal_probability, legal_value, payoffs, odds } = outputs;
  const moves = Array.from(legal_card.data, (card, row) => {
    const taken = CARDS.filter((_, number) => legal_taken.data[40 * row + number]);
    return {
      move: CUT_MOVES[card - 40] ?? moveOf(CARDS[card], taken),
      probability: legal_probability.data[row],
      value: legal_value.data[row],
    };
  });
  return { moves, payoffs: payoffs.data, odds: odds.data, factors: outputs.hand_factors.data };
}
