// The features that one network reads: named blocks, side by side.
//
// A block has a `vector`, the column at which each of its features `starts`, and `describing(turn)`.
// That gives a function which fills the vector for one of the turn's candidates.

import { guessHands } from "./hands.mjs";
import { lookahead } from "./lookahead.mjs";
import { position } from "./position.mjs";

const BLOCKS = { lookahead, position };

/**
 * `describing(turn, reading)` gives a function from each of the turn's candidates to its features,
 * which the next call overwrites. The column `margin` is the critic's first guess.
 */
export function featuresOf(names) {
  const blocks = names.map((name) => BLOCKS[name]);
  const starts = [0];
  for (const { vector } of blocks) starts.push(starts[starts.length - 1] + vector.length);
  const row = new Float64Array(starts.pop());
  return {
    margin: starts[blocks.indexOf(position)] + position.starts.margin,
    describing(turn, reading) {
      guessHands(turn, reading);
      const describers = blocks.map((block) => block.describing(turn));
      return (candidate) => {
        for (let index = 0; index < blocks.length; index++) {
          describers[index](candidate);
          row.set(blocks[index].vector, starts[index]);
        }
        return row;
      };
    },
  };
}
