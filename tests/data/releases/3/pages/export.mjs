import { createBot } from "shkobba-bot";

const bot = createBot({ level: "hard" }); // easy, medium, hard or expert; or { strength: 40 }

const view = {
  rules: { players: 2, target: 11 },
  seat: 0, turn: 0, starter: 0,
  hand: ["2c", "7d", "10h"],
  table: ["3s", "4h", "8c", "9d"],
  piles: [[], []], last_capturer: null,
  scores: [0, 0], shkobbas: [0, 0],
  hand_sizes: [3, 3], deck_size: 30,
  moves: [],
};
console.log(await bot.choose(view)); // "7d:3s+4h"
console.log(await bot.choose(view, { strength: 20 }));

const { move, chance, moves } = await bot.assess(view); // for hints
