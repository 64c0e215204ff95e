// The round's counts by category, and its result.

import { roleOf } from "../match.mjs";
import { words } from "../words/index.mjs";
import { $, element, withCards } from "./dom.mjs";

/** A row for each category. With a result, whoever won its point is marked. */
export function scoreRows({ piles, shkobbas }, result) {
  const count = (pattern) => piles.map((pile) => pile.filter((card) => pattern.test(card)).length);
  const bySixes = count(/7/).every((held) => held === 2);
  const categories = [
    ["karta", "cards", count(/./)],
    ["dinari", "diamonds", count(/d/)],
    ["hayya", "hayya", count(/7d/)],
    bySixes ? ["barmila", "sixes", count(/6/)] : ["barmila", "sevens", count(/7/)],
    ["shkobbas", "sweeps", shkobbas],
  ];
  return categories.map(([key, counted, counts]) => {
    const cells = counts.map((number, side) => {
      const points = key === "shkobbas" ? number : Number(result?.[key] === side);
      const scored = result?.ten_diamonds === null && points > 0;
      const lead = number > counts[1 - side] ? "ahead" : "";
      return element("td", lead, number, scored ? element("ins", "", `+${points}`) : "");
    });
    const what = element("small", counted, words.counted[counted]);
    const name = Object.assign(element("th", "", words.points[key], " ", what), { scope: "row" });
    return element("tr", "", name, ...cells);
  });
}

/** Who took what the round's last card left on the table, if it left any. */
export function leftoversOf(position) {
  const { last, moves, starter, rules } = position;
  if (!last.leftovers.length) return "";
  const seat = (starter + moves.findLastIndex((move) => move.includes(":"))) % rules.players;
  return words.did[roleOf(seat, position)].leftovers(last.leftovers.join(" "));
}

/** Fills in the dialog that tells how a round was scored, and returns its title. */
export function showResult(position) {
  const { result, scores, winner } = position.ending;
  const wins = words.wins[position.rules.players];
  const outcome = wins[winner] ?? words.roundOver(position.round + 1, ...result.points);
  const title = result.ten_diamonds === null ? outcome : `${words.tenDiamonds} ${outcome}`;
  $("#result-title").textContent = title;
  $("#result tbody").replaceChildren(...scoreRows(position, result));
  for (const [side, score] of scores.entries()) $(`#total-${side}`).textContent = score;
  $("#leftovers").replaceChildren(...withCards(leftoversOf(position)));
  $("#go-on").textContent = winner === null ? words.nextRound : words.playAgain;
  return title;
}
