"""The luck of the cards in recorded rounds: a control variate for their results.

The luck of some cards is their value, less the mean value of others that could have come in their
place. The cards that came are one more such draw and are valued in the same way, so luck has a mean
of zero, whoever plays and however good the values are.

A deal's luck comes in two parts: the starter's hand, and then the other hands, given the starter's
first move. That move cannot depend on those hands, so the mean stays zero.
"""

import numpy as np

from shkobba_agents.candidates import take
from shkobba_agents.levels import weights_named
from shkobba_agents.search.solver import is_solvable
from shkobba_agents.specs import load_agent
from shkobba_agents.stored import load_models
from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, cards_in
from shkobba_env.engine.records import GAME, HAND_SIZE, UNDECIDED, Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import play_moves
from shkobba_eval.yardsticks.playouts import play_on, redealt

OTHER_DEALS = 32

_TRUE_PLAYOUTS = 8
"""How often each level plays out the deal that came, since the weak levels choose at random."""


class LuckMeter:
    """Finds how many points the cards gave to side 0."""

    def __init__(self) -> None:
        self._hard = load_agent("hard:goal=round,solver=exact")
        self._levels = self._hard, load_agent("medium:goal=round"), load_agent("easy:goal=round")
        self._critics = load_models(weights_named("hard"))

    def luck(self, views: Records, moves: Ints, rounds: Ints, seed: int) -> Floats:
        """The luck that came with each turn, `(turns,)`: a cut's, a deal's, or else 0.

        The arrays have every turn of some finished rounds in order, and `rounds` numbers those.
        """
        state, generator = views["state"], np.random.default_rng(seed)
        for level in self._levels:
            level.reseed(int(generator.integers(2**63)))
        luck = np.zeros(len(views), dtype=np.float32)
        if len(cuts := np.flatnonzero(state["cut_choice"] == UNDECIDED)):
            luck[cuts] = self._of_cuts(take(views, cuts))
        opens_deal = state["in_hands"] == HAND_SIZE * state["rules"]["players"]
        for players in self._critics:
            if len(turns := np.flatnonzero(opens_deal & (state["rules"]["players"] == players))):
                games = _true_deals(views, rounds, turns, players, generator)
                luck[turns] = self._of_first_hands(games, generator)
                ended = play_moves(games, np.arange(len(games)), moves[turns], whole_match=False)
                if len(rows := np.flatnonzero(~ended & ~is_solvable(games))):
                    luck[turns[rows]] += self._of_other_hands(take(games, rows), players, generator)
        return luck

    def _of_cuts(self, views: Records) -> Floats:
        """The value of the card that was cut, less the mean value of all forty."""
        each_card = take(views, np.arange(len(views)).repeat(DECK_SIZE))
        each_card["state"]["cut_card"] = np.tile(np.arange(DECK_SIZE), len(views))
        values = self._values(each_card).reshape(len(views), DECK_SIZE)
        return values[np.arange(len(views)), views["state"]["cut_card"]] - values.mean(axis=1)

    def _of_first_hands(self, games: Records, generator: np.random.Generator) -> Floats:
        """The luck of the starter's hand, and in the first deal that of the table too."""
        kept = np.where(games["history"]["size"] == 0, 0, games["state"]["table"])
        drawn = _true_and_other_deals(games, kept, 1, generator)
        values = self._values(views_to_move(drawn, np.arange(len(drawn)))).reshape(len(games), -1)
        return values[:, 0] - values[:, 1:].mean(axis=1)

    def _of_other_hands(
        self, games: Records, players: int, generator: np.random.Generator
    ) -> Floats:
        """The levels play the deal out, so that the values suit weak players and strong ones."""
        state, critic = games["state"], self._critics[players]
        kept = state["table"] | state["hands"][np.arange(len(games)), state["starter"]]
        playouts = [
            play_on(
                (level, level),
                _true_and_other_deals(games, kept, _TRUE_PLAYOUTS, generator),
                critic=critic,
            )
            for level in self._levels
        ]
        values = np.mean(playouts, axis=0).reshape(len(games), -1)
        return values[:, :_TRUE_PLAYOUTS].mean(axis=1) - values[:, _TRUE_PLAYOUTS:].mean(axis=1)

    def _values(self, views: Records) -> Floats:
        """Side 0's margin after the move of `hard`, in the opinion of its critic or its solver."""
        candidates, probabilities, values = self._hard.assess(views)
        return values[candidates.best(probabilities)] * (1 - 2 * (views["seat"] & 1))


def _true_and_other_deals(
    games: Records, kept: Ints, true_ones: int, generator: np.random.Generator
) -> Records:
    """For each game, some copies with its hands, and then OTHER_DEALS that share only `kept`."""
    state, draws = games["state"], true_ones + OTHER_DEALS
    everything = state["table"] | state["hands"].sum(axis=1)
    each = np.where(np.arange(draws) < true_ones, everything[:, None], kept[:, None])
    return redealt(games, np.arange(len(games)).repeat(draws), each.ravel(), generator)


def _true_deals(
    views: Records, rounds: Ints, turns: Ints, players: int, generator: np.random.Generator
) -> Records:
    """The games at these first turns of deals, with the hands that the seats' own views show.

    Ten diamonds can end a round before a hand is shown. That hand is then drawn at random.
    """
    games = np.zeros(len(turns), dtype=GAME)
    for name in ("state", "history", "winner"):
        games[name] = views[name][turns]
    state = games["state"]
    for later in (turns + offset for offset in range(1, players)):
        later = later.clip(max=len(views) - 1)
        state["hands"] |= views["state"]["hands"][later] * (rounds[later] == rounds[turns])[:, None]
    hands = state["hands"][:, :players]
    for row, seat in np.argwhere(np.bitwise_count(hands) < HAND_SIZE):
        placed = int(state["table"][row] | state["piles"][row].sum() | hands[row].sum())
        spare = generator.permutation(cards_in(ALL_CARDS ^ placed))
        hands[row, seat] |= (1 << spare[: HAND_SIZE - int(hands[row, seat]).bit_count()]).sum()
    return games
