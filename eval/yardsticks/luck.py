"""The luck of the cards in finished rounds: a control variate for their results.

The luck of some cards is their value, less the mean value of others that could have come in their
place. The cards that came are one more such draw and are valued in the same way, so luck has a mean
of zero, whoever plays and however good the values are.

A deal's luck comes in two parts: the starter's hand, and then the other hands, given the starter's
first move. That move cannot depend on those hands, so the mean stays zero.
"""

from collections.abc import Sequence

import numpy as np

from shkobba_agents.candidates import join, take
from shkobba_agents.loading.recipes import load_agent
from shkobba_agents.loading.stored import load_models
from shkobba_agents.models.model import Model
from shkobba_agents.paths import SHIPPED
from shkobba_agents.payoffs import Doubles
from shkobba_agents.search.solver import is_solvable
from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, cards_in
from shkobba_env.engine.records import GAME, HAND_SIZE, MAX_SEATS, UNDECIDED, Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import play_moves
from shkobba_eval.batches import DuelBatch, Turn
from shkobba_eval.yardsticks.playouts import play_on, redealt

OTHER_DEALS = 32

_TRUE_PLAYOUTS = 8
"""How often each level plays out the deal that came, since the weak levels choose at random."""

_GAMES_AT_ONCE = 32


class LuckMeter:
    """Finds how many points the cards gave to side 0, if they are played as by these levels."""

    def __init__(self, *levels: str) -> None:
        quick = "goal=round,solver=exact,endgame=0"
        self._hard = load_agent(f"hard:{quick}")
        self._levels = [load_agent(f"{level}:{quick}") for level in levels]
        self._true_ones = _TRUE_PLAYOUTS if any(each.uses_seed(2) for each in self._levels) else 1
        self._critics = load_models(SHIPPED)

    def luck(
        self, views: Records, moves: Ints, rounds: Ints, seed: int, decks: Ints | None = None
    ) -> Floats:
        """The luck that came with each turn, `(turns,)`: a cut's, a deal's, or else 0.

        The arrays have every turn of some finished rounds in order, and `rounds` numbers those.
        Rounds with the same number in `decks` meet the same other deals, so that the noise of the
        measure cancels on duplicate shuffles.
        """
        state, generator = views["state"], np.random.default_rng(seed)
        for level in self._levels:
            level.reseed(int(generator.integers(2**63)))
        luck = np.zeros(len(views), dtype=np.float32)
        if len(cuts := np.flatnonzero(state["cut_choice"] == UNDECIDED)):
            luck[cuts] = self._of_cuts(take(views, cuts))
        opens_deal = state["in_hands"] == HAND_SIZE * state["rules"]["players"]
        deals = (rounds if decks is None else decks) * DECK_SIZE + state["deck_size"]
        for players, critic in self._critics.items():
            if len(turns := np.flatnonzero(opens_deal & (state["rules"]["players"] == players))):
                distinct, owners = np.unique(deals[turns], return_inverse=True)
                shape = 2, len(distinct), self._true_ones + OTHER_DEALS, DECK_SIZE
                first, second = generator.random(shape)[:, owners]
                games = _true_deals(views, rounds, turns, players, generator)
                luck[turns] = self._of_first_hands(games, first[:, -1 - OTHER_DEALS :])
                ended = play_moves(games, np.arange(len(games)), moves[turns], whole_match=False)
                if len(rows := np.flatnonzero(~ended & ~is_solvable(games))):
                    luck[turns[rows]] += self._of_other_hands(
                        take(games, rows), critic, second[rows]
                    )
        return luck

    def in_games(self, batch: DuelBatch, turns: Sequence[Turn]) -> Doubles:
        """Side 0's luck in each game of a finished batch, given all its turns."""
        rows, moves = (
            np.concatenate([getattr(turn, key) for turn in turns]) for key in ("rows", "moves")
        )
        views, order = join([turn.views for turn in turns]), np.argsort(rows, kind="stable")
        luck, seed = np.zeros(len(batch.games)), batch.schedule.agent_seed(batch.chunk, MAX_SEATS)
        for part in range(0, len(luck), _GAMES_AT_ONCE):
            some = order[rows[order] // _GAMES_AT_ONCE * _GAMES_AT_ONCE == part]
            numbers = views["round"][some] * len(luck) + rows[some]
            found = self.luck(take(views, some), moves[some], numbers, seed + part, numbers // 2)
            np.add.at(luck, rows[some], found)
        return luck

    def _of_cuts(self, views: Records) -> Floats:
        """The value of the card that was cut, less the mean value of all forty."""
        each_card = take(views, np.arange(len(views)).repeat(DECK_SIZE))
        each_card["state"]["cut_card"] = np.tile(np.arange(DECK_SIZE), len(views))
        values = self._values(each_card).reshape(len(views), DECK_SIZE)
        return values[np.arange(len(views)), views["state"]["cut_card"]] - values.mean(axis=1)

    def _of_first_hands(self, games: Records, noise: Doubles) -> Floats:
        """The luck of the starter's hand, and in the first deal that of the table too."""
        kept = np.where(games["history"]["size"] == 0, 0, games["state"]["table"])
        drawn = _true_and_other_deals(games, kept, noise)
        return _lead_of_true(self._values(views_to_move(drawn, np.arange(len(drawn)))), len(games))

    def _of_other_hands(self, games: Records, critic: Model, noise: Doubles) -> Floats:
        state = games["state"]
        kept = state["table"] | state["hands"][np.arange(len(games)), state["starter"]]
        drawn = _true_and_other_deals(games, kept, noise)
        playouts = [play_on((level, level), drawn.copy(), critic=critic) for level in self._levels]
        return _lead_of_true(np.mean(playouts, axis=0), len(games))

    def _values(self, views: Records) -> Floats:
        """Side 0's margin after the move of `hard`, in the opinion of its critic or its solver."""
        candidates, probabilities, values = self._hard.assess(views)
        return values[candidates.best(probabilities)] * (1 - 2 * (views["seat"] & 1))


def _true_and_other_deals(games: Records, kept: Ints, noise: Doubles) -> Records:
    """For each game, some copies with its hands, and then OTHER_DEALS that share only `kept`."""
    state, draws = games["state"], noise.shape[1]
    everything = state["table"] | state["hands"].sum(axis=1)
    each = np.where(np.arange(draws) < draws - OTHER_DEALS, everything[:, None], kept[:, None])
    rows = np.arange(len(games)).repeat(draws)
    return redealt(games, rows, each.ravel(), noise.reshape(-1, DECK_SIZE))


def _lead_of_true(values: Floats, games: int) -> Floats:
    """Of the values of such copies: the true deal's, less the mean of the others."""
    true, others = np.split(values.reshape(games, -1), [-OTHER_DEALS], axis=1)
    return true.mean(axis=1) - others.mean(axis=1)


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
