// Plays whole matches as an app would: it deals, and takes all else from the package.
// It keeps to what every engine has.

export function seeded(seed) {
  let state = seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** The `turns`, each with its view, options and move, and the `winner`. Seat s plays `seats[s]`. */
export async function playMatch(bundle, changes, seats) {
  const random = seeded(2026);
  const bot = bundle.createBot({ random });
  const rules = {
    players: seats.length,
    last_card_shkobba: true,
    ten_diamonds_wins: true,
    ...changes,
  };
  const turns = [];
  let scores = [0, 0];
  for (let starter = 0; ; starter = (starter + 1) % rules.players) {
    let position = newRound(shuffled(bundle.CARDS, random), rules, scores, starter);
    while (position.deck.length === 40 || !bundle.roundResult(position)) {
      const [view, options] = [viewOf(position), seats[position.turn]];
      const move = await bot.choose(view, options);
      turns.push({ view, options, move });
      if (position.deck.length === 40) position = afterCut(position, move);
      else position = dealt({ ...bundle.playCard(position, move), moves: [...view.moves, move] });
    }
    const result = bundle.roundResult(position);
    scores = [scores[0] + result.points[0], scores[1] + result.points[1]];
    const winner = result.ten_diamonds ?? bundle.winnerAt(scores, rules.target, rules.win_by);
    if (winner !== null) return { turns, scores, winner };
  }
}

function shuffled(cards, random) {
  const left = [...cards];
  return cards.map(() => left.splice(Math.floor(random() * left.length), 1)[0]);
}

function newRound(deck, rules, scores, starter) {
  const hands = Array.from({ length: rules.players }, () => []);
  const empty = { table: [], piles: [[], []], shkobbas: [0, 0], last_capturer: null, moves: [] };
  const cut = { card: deck[0], choice: null };
  return { rules, scores, starter, turn: starter, deck, hands, cut, ...empty };
}

function afterCut(position, choice) {
  const [card, ...rest] = position.deck;
  const table = choice === "keep" ? rest.splice(0, 4) : [card, ...rest.splice(0, 3)];
  const deck = choice === "keep" ? [card, ...rest] : rest;
  return dealt({ ...position, table, deck, cut: { card, choice } });
}

function dealt(position) {
  const { hands, deck, starter, rules } = position;
  if (hands.some((hand) => hand.length)) return position;
  const first = (seat) => 3 * ((seat - starter + rules.players) % rules.players);
  const drawn = hands.map((_, seat) => deck.slice(first(seat), first(seat) + 3));
  return { ...position, hands: drawn, deck: deck.slice(3 * rules.players) };
}

function viewOf({ hands, deck, ...known }) {
  const hand_sizes = hands.map((hand) => hand.length);
  return {
    ...known,
    seat: known.turn,
    hand: hands[known.turn],
    hand_sizes,
    deck_size: deck.length,
  };
}
