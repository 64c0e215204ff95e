"""What all the models on observations share: their input, and the checks of their output."""

from typing import Any

import numpy as np

from shkobba_agents.candidates import Candidates, list_candidates, states_of
from shkobba_agents.features.reading import observations_to_move
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.encoding.observations import OBSERVATION_SLICES, SCORE_SCALE
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.records import Floats, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules
from shkobba_env.stepping import play_moves


def observe_turns(states: Records) -> Floats:
    """The observations of the seats to move, `(turns, OBSERVATION_SIZE)`.

    A round that is played for its margin looks as it does in an environment of single rounds: like
    the first of a match to the default target.
    """
    observations = observations_to_move(states)
    for_the_round = states["rules"]["target"] == ROUND_ONLY
    observations[for_the_round, OBSERVATION_SLICES["target"]] = Rules.target / SCORE_SCALE
    return observations


def trial_turns(count: int) -> tuple[Records, Candidates, Records]:
    """The states, candidates and histories of a round's first turns, to try a model on."""
    games = new_games(Rules(), np.arange(count, dtype=np.uint64))
    for first in range(1, count):
        rows = np.arange(first, count)
        legal = list_candidates(states_of(games, rows))
        play_moves(games, rows, legal.moves[legal.starts[:-1]], whole_match=False)
    views = views_to_move(games, np.arange(count))
    return states_of(views), list_candidates(states_of(views)), views["history"].copy()


def check_shapes(name: str, logits: Any, values: Any, turns: int, wanted: tuple[int, ...]) -> None:
    """Raise unless the logits have the wanted shape, and any values are one for each turn."""
    if (shape := tuple(logits.shape)) != wanted:
        raise ShkobbaError(
            f"{name} must give a logit for every action: for {turns} observations, "
            f"the shape {wanted}, not {shape}."
        )
    if values is not None and (shape := tuple(values.shape) or (1,)) not in ((turns,), (turns, 1)):
        raise ShkobbaError(
            f"{name} must give one value for each observation: for {turns} of them, "
            f"the shape ({turns},), not {shape}."
        )


def check_finite(name: str, logits: Floats, values: Floats | None) -> None:
    if not np.isfinite(logits).all():
        raise ShkobbaError(f"{name} gave a legal action a logit that is not finite.")
    if values is not None and not np.isfinite(values).all():
        raise ShkobbaError(f"{name} gave a value that is not a finite number.")
