// Stands in for bot/index.mjs when an export is of release 0.3 or earlier, and so can't read a game
// record. Its bot still plays. serve.mjs lends it the rest from a current export.

export * from "../current/index.mjs";
export { createBot, LEVELS, STRENGTHS } from "./own.mjs";
