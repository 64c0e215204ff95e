// Choosing among moves.

/** The first of the best, so ties go to the lowest card. */
export const bestBy = (key, moves) => moves.reduce((best, move) => (move[key] > best[key] ? move : best));
export const pick = (items, random) => items[Math.floor(random() * items.length)];
