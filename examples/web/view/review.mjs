// After a match: the player's costliest moves, and the strength that would give an even game.

import { words } from "../words/index.mjs";
import { $, element, withCards } from "./dom.mjs";
import { describe } from "./table.mjs";

const SHOWN = 3;
const LEAST_LOSS = 0.05; // A smaller one would read as 0.0.

/** Fills in the result's review, from `bot.review`. Without one, it is left out. */
export function showReview(match, review) {
  $("#result").className = review ? "reviewed" : "";
  if (!review) return;
  $("#open-review").onclick = () => { // A small screen has room for the scores or the review.
    $("#result").classList.add("reviewing");
    $("#review").focus();
  };
  const costly = review.moves.filter(({ loss }) => loss >= LEAST_LOSS).sort((a, b) => b.loss - a.loss);
  const items = costly.slice(0, SHOWN).map(({ round, move, best, loss }) => {
    const [did, better] = [
      describe(move, match.rounds[round], words.did.you),
      describe(best, match.rounds[round], words.advice),
    ];
    const cost = Object.assign(element("bdi", "cost", `−${words.decimal(loss.toFixed(1))}`), { dir: "ltr" });
    const text = words.costlyMove(match.first_round + round + 1, did, better);
    return element("li", "", cost, element("span", "", ...withCards(text)));
  });
  $("#review h3").textContent = items.length ? words.costliest : words.noCostlyMove;
  $("#review ol").replaceChildren(...items);
  const { estimate, low, high } = review.strength;
  $("#strength").textContent = estimate === null ? "" : words.strength(...[estimate, low, high].map(Math.round));
}
