// Plays a JSON list of views with a stand-in for the runtime, and prints what it was shown.
//
//   node spy.mjs FOLDER LEVEL

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [folder, level] = process.argv.slice(2);
const { CARDS, loadBot } = await import(pathToFileURL(`${folder}/bot.mjs`));

let shown;
const each = (value) => ({ data: CARDS.map((_, card) => value(card)) });
const session = {
  outputNames: ["legal_probability"],
  async run({ piles, moves_card }) {
    shown = { piles: [...piles.data], moves_card: [...moves_card.data] };
    const none = each(() => 0);
    const [legal_card, legal_value] = [each((card) => card), each((card) => -0.05 * card)];
    const rest = { legal_taken: none, legal_probability: none, payoffs: none, odds: none };
    return { legal_card, legal_value, ...rest };
  },
};
const ort = {
  InferenceSession: { create: async () => session },
  Tensor: class {
    constructor(type, data) {
      this.data = data;
    }
  },
};

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const bot = await loadBot(ort, "policy.onnx", { level, random });
const turns = [];
for (const view of await json(process.stdin))
  turns.push({ move: await bot.choose(view), ...shown });
console.log(JSON.stringify(turns));
