// Whether the fields of a view fit together, as those of a real game do.

import { cardsOf, sum, valueOf, without } from "./cards.mjs";
import { refuse } from "./fields.mjs";
import { hasTenDiamonds, ROUND_MOVES, winnerAt } from "./rules.mjs";

export function checkView(view) {
  for (const check of [checkCards, checkNotOver, checkTurn, checkMoves, checkCut]) check(view);
  if (view.seat !== view.turn) {
    refuse(
      `this is the view of seat ${view.seat}, but it is seat ${view.turn}'s turn.`,
      "not_to_move",
    );
  }
}

export const movesMade = (view) =>
  view.deck_size === 40 ? 0 : ROUND_MOVES - view.deck_size - sum(view.hand_sizes);

/** The seat that makes this card move of the round, counting from 0. */
export const mover = (view, number) => (view.starter + number) % view.rules.players;

function checkCards({ hand, table, piles, seat, hand_sizes, deck_size, last_capturer }) {
  const places = new Map();
  const names = ["in the hand", "on the table", "in side 0's pile", "in side 1's pile"];
  for (const [index, cards] of [hand, table, ...piles].entries()) {
    for (const card of cards) {
      if (places.has(card))
        refuse(`${card} is there twice: ${places.get(card)} and ${names[index]}.`);
      places.set(card, names[index]);
    }
  }
  if (hand.length !== hand_sizes[seat]) {
    refuse(
      `"hand" has ${hand.length} cards, but "hand_sizes" gives seat ${seat} ${hand_sizes[seat]}.`,
    );
  }
  const [faceUp, inHands] = [places.size - hand.length, sum(hand_sizes)];
  if (faceUp + inHands + deck_size !== 40) {
    refuse(
      `there are ${faceUp + inHands + deck_size} cards, not 40: ${faceUp} on the table and in ` +
        `the piles, ${inHands} in the hands and ${deck_size} in the deck.`,
    );
  }
  if (last_capturer === null ? piles.flat().length : !piles[last_capturer].length) {
    refuse(`"last_capturer" is ${last_capturer}, which does not fit the piles.`);
  }
}

function checkNotOver(view) {
  const stated = view.winner !== null && `side ${view.winner} has won the match, as "winner" says`;
  const won = howWon(view) ?? stated;
  if (won) refuse(`there is no move to choose: ${won}.`, "not_to_move");
}

/** Who has won the match with these piles or scores, and by which rule. Null if nobody has. */
export function howWon({ rules, scores, piles }) {
  const outright = rules.ten_diamonds_wins ? piles.findIndex(hasTenDiamonds) : -1;
  if (outright >= 0) {
    const advice = 'If your game has no such rule, set "ten_diamonds_wins" to false';
    return `side ${outright} has won the match by taking all ten diamonds. ${advice}`;
  }
  const side = winnerAt(scores, rules.target, rules.win_by);
  if (side === null) return null;
  const ending = `"target" is ${rules.target} and "win_by" is ${rules.win_by}`;
  return `side ${side} has won the match by ${scores[side]} to ${scores[1 - side]}, since ${ending}`;
}

function checkTurn(view) {
  const { rules, turn, hand_sizes, deck_size } = view;
  const [dealSize, inHands] = [3 * rules.players, sum(hand_sizes)];
  if (deck_size < 40 && (deck_size % dealSize || deck_size >= ROUND_MOVES)) {
    refuse(`with ${rules.players} players, the deck never has ${deck_size} cards.`);
  }
  if (deck_size < 40 && inHands === 0) refuse("all the hands are empty: deal first.");
  const made = movesMade(view);
  const toMove = Array.from({ length: inHands }, (_, ahead) => mover(view, made + ahead));
  const fits = (size, holder) => size === toMove.filter((other) => other === holder).length;
  if (turn !== mover(view, made) || !hand_sizes.every(fits)) {
    refuse(
      `hands of ${hand_sizes.join(", ")} cards don't fit seat ${turn}'s turn ` +
        `in a round that seat ${view.starter} started.`,
    );
  }
}

/** Follow the moves' cards to where they must be now. An overlooked capture is let through. */
function checkMoves(view) {
  const { moves, piles, table, last_capturer } = view;
  const first = movesMade(view) - moves.length;
  if (first < 0) {
    refuse(`"moves" has ${moves.length} moves, but only ${movesMade(view)} cards were played.`);
  }
  const [laid, captured] = [[], []];
  let capturer = last_capturer;
  for (const [index, move] of moves.entries()) {
    const atOdds = (reason) => refuse(`"moves" has ${move}, but ${reason}.`);
    const cards = cardsOf(move);
    const [card, ...taken] = cards;
    const again = laid.includes(card) ? card : cards.find((each) => captured.includes(each));
    if (again) atOdds(`an earlier move has already used ${again}`);
    if (!taken.length) {
      laid.push(card);
      continue;
    }
    capturer = mover(view, first + index) % 2;
    if (sum(taken.map(valueOf)) !== valueOf(card)) atOdds("its values don't add up");
    const [astray] = without(cards, piles[capturer]);
    if (astray) atOdds(`side ${capturer} made it, and its pile lacks ${astray}`);
    captured.push(...cards);
  }
  const [gone] = without(laid, [...captured, ...table]);
  if (gone) refuse(`"moves" leaves ${gone} on the table, but "table" does not.`);
  if (capturer !== last_capturer) {
    refuse(`"last_capturer" is ${last_capturer}, but side ${capturer} captured last in "moves".`);
  }
  const [unexplained] = moves.length && first === 0 ? without(piles.flat(), captured) : [];
  if (unexplained) refuse(`"moves" has the whole round, but none takes ${unexplained}.`);
}

function checkCut(view) {
  const { card, choice } = view.cut ?? {};
  if (!view.rules.cut) {
    if (view.deck_size === 40) refuse('the rule "cut" is false, so a round opens already dealt.');
    if (card || choice) refuse('the rule "cut" is false, so "cut" must be null or left out.');
  }
  if (view.deck_size === 40) {
    if (card && !choice) return;
    refuse('no card has been dealt, so "cut" must be like {"card": "7d", "choice": null}.');
  }
  if (!card) return;
  if (!choice) refuse(`cards have been dealt, so the cut's "choice" is "keep" or "throw".`);
  if (!couldBeCut(view, card, choice === "keep")) {
    const fate = choice === "keep" ? "kept" : "thrown";
    refuse(`"cut" says that ${card} was ${fate}, which does not fit where it is now.`);
  }
}

function couldBeCut(view, card, kept) {
  const { seat, starter, moves } = view;
  const dealSize = 3 * view.rules.players;
  if (view.table.concat(...view.piles).includes(card)) {
    const first = movesMade(view) - moves.length;
    const index = moves.findIndex((move) => cardsOf(move)[0] === card);
    if (index < 0) return !kept || first > 0;
    return kept && first + index < dealSize && mover(view, first + index) === starter;
  }
  const held = view.hand.includes(card) === (seat === starter) && view.hand_sizes[starter] > 0;
  return kept && held && view.deck_size === ROUND_MOVES - dealSize;
}
