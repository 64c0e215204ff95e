"""The rules again, slowly, on lists of card texts. It shares no code with the engine."""

import json
from itertools import accumulate, combinations

CARDS = [f"{value}{suit}" for value in range(1, 11) for suit in "dhsc"]
POINTS = ("karta", "dinari", "hayya", "barmila")


def value(card):
    return int(card[:-1])


def in_order(cards):
    return sorted(cards, key=CARDS.index)


def diamonds(cards):
    return sum(card.endswith("d") for card in cards)


def moves_with(card, table):
    takes = [[other] for other in table if value(other) == value(card)]
    if not takes:
        lower = in_order(other for other in table if value(other) < value(card))
        most = sum(total <= value(card) for total in accumulate(map(value, lower)))
        groups = (group for size in range(2, most + 1) for group in combinations(lower, size))
        takes = [group for group in groups if sum(map(value, group)) == value(card)]
    return [f"{card}:{'+'.join(take)}" for take in takes] or [card]


def points_won(pile):
    sevens, sixes = (sum(value(card) == wanted for card in pile) for wanted in (7, 6))
    return {
        "karta": len(pile) > 20,
        "dinari": diamonds(pile) > 5,
        "hayya": "7d" in pile,
        "barmila": sevens > 2 or (sevens == 2 and sixes > 2),
    }


class PlainMatch:
    """A match whose attributes are the keys of a position. `shuffled(round)` gives the decks."""

    def __init__(self, rules, shuffled):
        self.rules, self._shuffled, self._results = rules, shuffled, []
        self.round, self.winner, self.scores, self.starter = 0, None, [0, 0], 0
        self._open_round()

    def position(self):
        public = {key: item for key, item in vars(self).items() if key[0] != "_"}
        return json.loads(json.dumps(public))

    def results(self):
        return self._results

    def view(self, seat):
        view = self.position()
        hands, deck = view.pop("hands"), view.pop("deck")
        sees_cut = self.rules["cut_shown"] or seat == self.starter
        if self.cut and not (sees_cut or self.cut["choice"] == "throw"):
            view["cut"]["card"] = None
        return view | {
            "seat": seat,
            "hand": hands[seat],
            "hand_sizes": [len(hand) for hand in hands],
            "deck_size": len(deck),
            "legal": self.legal() if seat == self.turn else [],
        }

    def legal(self):
        if self.winner is not None:
            return []
        if self.cut and self.cut["choice"] is None:
            return ["keep", "throw"]
        return sorted(m for card in self.hands[self.turn] for m in moves_with(card, self.table))

    def play(self, move):
        if move in ("keep", "throw"):
            self._cut(move)
            return
        card, *taken = move.replace(":", "+").split("+")
        side = self.turn % 2
        self.moves.append(move)
        self.hands[self.turn].remove(card)
        self.turn = (self.turn + 1) % self.rules["players"]
        last_card = not self.deck and not any(self.hands)
        if taken:
            self.table = [other for other in self.table if other not in taken]
            self.piles[side] = in_order([*self.piles[side], card, *taken])
            self.last_capturer = side
            if not self.table and (self.rules["last_card_shkobba"] or not last_card):
                self.shkobbas[side] += 1
        else:
            self.table = in_order([*self.table, card])

        if last_card and self._ten_diamonds() is None:
            self.piles[self.last_capturer] = in_order(self.piles[self.last_capturer] + self.table)
            self.table = []
        if last_card or self._ten_diamonds() is not None:
            self._end_round()
        elif not any(self.hands):
            self._deal()

    def _open_round(self):
        self.deck = list(self._shuffled(self.round))
        self.cut = {"card": self.deck[0], "choice": None}
        self.hands = [[] for _ in range(self.rules["players"])]
        self.table, self.piles, self.moves, self.shkobbas = [], [[], []], [], [0, 0]
        self.turn, self.last_capturer = self.starter, None
        if not self.rules.get("cut", True):
            self._cut("keep")
            self.cut = None

    def _cut(self, choice):
        self.cut["choice"] = choice
        self._deal()
        first, *table = self.deck[:4]
        self.deck = self.deck[4:]
        if choice == "throw":
            hand = [card for card in self.hands[self.starter] if card != self.cut["card"]]
            self.hands[self.starter], first = in_order([*hand, first]), self.cut["card"]
        self.table = in_order([first, *table])

    def _deal(self):
        for offset in range(self.rules["players"]):
            seat = (self.starter + offset) % self.rules["players"]
            self.hands[seat], self.deck = in_order(self.deck[:3]), self.deck[3:]

    def _ten_diamonds(self):
        sides = [side for side in (0, 1) if diamonds(self.piles[side]) == 10]
        return sides[0] if sides and self.rules["ten_diamonds_wins"] else None

    def _end_round(self):
        result = dict.fromkeys(POINTS)
        result |= {"shkobbas": tuple(self.shkobbas), "ten_diamonds": self._ten_diamonds()}
        self._results.append(result)
        if result["ten_diamonds"] is not None:
            self.winner = result["ten_diamonds"]
            result["points"] = (10, 0) if self.winner == 0 else (0, 10)
            return

        won = [points_won(pile) for pile in self.piles]
        result |= {point: side for side in (0, 1) for point in POINTS if won[side][point]}
        result["points"] = tuple(sum(won[side].values()) + self.shkobbas[side] for side in (0, 1))
        scores = [self.scores[side] + result["points"][side] for side in (0, 1)]
        lead = max(scores) - min(scores)
        if max(scores) >= self.rules["target"] and lead >= self.rules.get("win_by", 1):
            self.winner = scores.index(max(scores))
            return
        self.scores, self.round = scores, self.round + 1
        self.starter = (self.starter + 1) % self.rules["players"]
        self._open_round()
