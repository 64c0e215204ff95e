import { createBot, ViewError, type Bot, type Move, type Reason, type View } from "shkobba-bot";

const view: View = {
  seat: 0, turn: 0, starter: 0,
  hand: ["2c", "7d", "10h"],
  table: ["3s", "4h", "8c", "9d"],
  piles: [[], []], last_capturer: null,
  scores: [0, 0], shkobbas: [0, 0],
  hand_sizes: [3, 3], deck_size: 30,
};

const bot: Bot = createBot({ level: "hard" });
const move: Move = await bot.choose(view);
const { moves } = await bot.assess(view);
const reason: Reason | undefined = moves.find((each) => each.move === move)?.reasons[0];
const searched = await bot.choose(view, { level: "expert", worlds: 64 });
const refusal = await bot.choose({ ...view, deck_size: 31 }).catch((error: unknown) => {
  return error instanceof ViewError ? error.name : "another error";
});

// @ts-expect-error There is no such level.
await bot.choose(view, { level: "brutal" }).catch(() => {});

const shown = document.createElement("output");
shown.textContent = [move, reason, searched, refusal].join(" ");
document.body.append(shown);
