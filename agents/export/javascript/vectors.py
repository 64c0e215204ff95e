"""Test vectors: views with what Python's `hard` says of them, for checking a port."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_agents.bot import Bot, build, in_endgame
from shkobba_agents.candidates import Candidates, states_of, take
from shkobba_agents.export.contents import Contents
from shkobba_agents.export.graph.check import policy_of
from shkobba_agents.export.samples import sample_views
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MatchOdds
from shkobba_agents.search.solver import in_last_deal, is_solvable
from shkobba_env.engine.records import Floats, Records
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import view_to_dict

VECTORS = 200
VERSION = 1

TOLERANCE = 0.02
"""How far a port's probabilities, values and chances may be from these: twelve-bit weights are."""

_ROUNDINGS = 24


def vectors_file(contents: Contents) -> str:
    """The text of `vectors.json`, with a vector on each line.

    Views are left out where `hard` searches worlds, or where rounding could change its move.
    """
    views = sample_views(GreedyAgent(0), 4 * VECTORS)
    repeatable = (~in_last_deal(views) | is_solvable(views)) & ~in_endgame(contents.hard, views)
    vectors = []
    for players, model in contents.networks.items():
        rows = np.flatnonzero(repeatable & (views["state"]["rules"]["players"] == players))
        rows = rows[:VECTORS][_is_steady(contents.hard, model, take(views, rows[:VECTORS]))]
        found = _vectors(contents.hard, model, take(views, rows))
        vectors += list(filter(_has_a_clear_move, found))[: VECTORS // 2]
    description = "Test vectors, written by `shkobba export`"
    heading = json.dumps({"description": description, "version": VERSION, "tolerance": TOLERANCE})
    lines = ",\n".join(json.dumps(vector, separators=(",", ":")) for vector in vectors)
    return f'{heading[:-1]}, "vectors": [\n{lines}\n]}}\n'


def _vectors(bot: Bot, model: Model, views: Records) -> list[dict[str, Any]]:
    candidates, probabilities, values = build(bot, {2: model, 4: model}, seed=0).assess(views)
    best = candidates.best(probabilities)
    chances = model.odds().winning_chances(states_of(views), np.nan_to_num(values[best]))
    moves = [
        {"move": str(Move.from_code(code)), "probability": _number(share), "value": _number(value)}
        for code, share, value in zip(candidates.moves, probabilities, values, strict=True)
    ]
    return [
        {
            "view": view_to_dict(view),
            "move": moves[best[turn]]["move"],
            "chance": _number(chances[turn]),
            "moves": moves[candidates.starts[turn] : candidates.starts[turn + 1]],
        }
        for turn, view in enumerate(views)
    ]


class _Rounded(Model):
    """A model whose values are each off by half the tolerance, as a port's might be."""

    def __init__(self, model: Model) -> None:
        self._model, self._generator = model, np.random.default_rng(0)
        self.goal = model.goal

    def odds(self) -> MatchOdds:
        return self._model.odds()

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        logits, values = self._model.judge(states, candidates, histories)
        errors = self._generator.choice([-TOLERANCE / 2, TOLERANCE / 2], len(values))
        return logits, values + errors.astype(np.float32)


def _is_steady(bot: Bot, model: Model, views: Records) -> NDArray[np.bool_]:
    """Which views lie clear of the thresholds by which a sensible agent rules moves out."""
    if not bot.sensible:
        return np.ones(len(views), dtype=np.bool_)
    policy, port = (build(policy_of(bot), {2: each, 4: each}) for each in (model, _Rounded(model)))
    candidates, *exact = policy.assess(views)
    gaps = np.abs([np.subtract(port.assess(views)[1:], exact) for _ in range(_ROUNDINGS)])
    return candidates.total(gaps.max(axis=(0, 1)) // TOLERANCE) == 0


def _has_a_clear_move(vector: dict[str, Any]) -> bool:
    shares = sorted(move["probability"] for move in vector["moves"])
    return len(shares) == 1 or shares[-1] - shares[-2] > 2 * TOLERANCE


def _number(number: float) -> float | None:
    return None if np.isnan(number) else round(float(number), 4)
