"""Imitation, or behavioural cloning: learning the recorded move, and its round's final margin."""

import logging
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np
from torch import Tensor

from shkobba_agents.candidates import list_candidates
from shkobba_env.engine.records import Ints
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.methods.recorded_turns import Examples, recorded_turns
from shkobba_train.updates.arena import Tally
from shkobba_train.updates.learner import Learner
from shkobba_train.updates.method import (
    Figures,
    OfflineMethod,
    as_figures,
    averaged,
    minibatches,
)

HELD_OUT_ROOM = 0.25
"""The turns held out that are kept in memory and measured, as a share of `imitation.buffer`."""

_TURNS_AT_ONCE = 4096
_TURN_BYTES, _LEAST_RECORDED_BYTES = 500, 5  # in memory, and in a file of records

_log = logging.getLogger(__name__)


class _Loaded(NamedTuple):
    """One worker's share of the part of the records that is in memory."""

    visit: int
    examples: Examples
    by_update: list[Ints]


class Imitation(OfflineMethod):
    """Each epoch shuffles the games into parts that fit the buffer, and visits them in turn.

    A visit takes a fixed number of updates, and meets each turn of its part once. So an update's
    number says which turns it learns from, and a checkpoint needs no place in the files.
    """

    def __init__(self, config: Config, learner: Learner, group: ProcessGroup) -> None:
        super().__init__(config, learner, group)
        settings = config.imitation
        self._records = records = recorded_turns(settings, config.rules.players)
        turns = int(records.sizes[records.training].sum())
        self._parts = min(ceil(turns / settings.buffer), len(records.training))
        self._updates_a_visit = ceil(turns / self._parts / self.moves_an_update(config))
        self._loaded: _Loaded | None = None
        if records.skipped and group.leads:
            message = "%s of %s lines were skipped. The first was %s"
            _log.warning(message, records.skipped, len(records.sizes), records.first_fault)

    @classmethod
    def check(cls, config: Config) -> None:
        for key, is_set in {
            "play.goal": config.play.goal != "round",
            "play.other_rules": config.play.other_rules,
            "play.no_history": config.play.no_history,
            "play.reward": config.play.reward,
            "play.position": config.play.position,
            "league.share": config.league.share,
            "network.reader": config.network.reader and not config.init,
        }.items():
            if is_set:
                raise ShkobbaError(f'"{key}" needs self-play, and method: imitation has none.')
        recorded_turns(config.imitation, config.rules.players)

    @classmethod
    def moves_an_update(cls, config: Config) -> int:
        return config.imitation.batch * config.imitation.batches

    @classmethod
    def memory(cls, config: Config, workers: int, turn: float, copies: int) -> dict[str, float]:
        settings = config.imitation
        size = sum(path.stat().st_size for path in map(path_of, settings.records) if path.is_file())
        turns = min(settings.buffer, size / _LEAST_RECORDED_BYTES)
        return {
            "imitation.batch": settings.batch / workers * turn,
            "imitation.buffer": turns * _TURN_BYTES / workers,
        }

    def update(self, number: int) -> tuple[Figures, Tally]:
        config, settings = self.config, self.config.imitation
        visit, place = divmod(number, self._updates_a_visit)
        _, examples, by_update = self._load(visit)
        turns, steps = by_update[place], []
        random = np.random.default_rng([config.seed, number, self.group.rank])
        for batch in minibatches(len(turns), settings.batches, random):
            parts = self._losses(examples.of_turns(turns[batch]))
            self.learner.step(parts["policy_loss"] + settings.value_weight * parts["value_loss"])
            steps.append(as_figures(parts))

        updates_an_epoch = self._parts * self._updates_a_visit
        figures = averaged(steps) | {"charts/epochs": (number + 1) / updates_an_epoch}
        figures |= {"charts/skipped_lines": self._records.skipped} if settings.keep_going else {}
        outcomes = self._records.outcomes / np.float32(updates_an_epoch * self.group.size)
        return figures, Tally(len(turns), 0, outcomes)

    def _losses(self, batch: Examples) -> dict[str, Tensor]:
        """The cross-entropy of the recorded moves, and the squared error of their values."""
        learner, candidates = self.learner, list_candidates(batch.states)
        inputs = learner.network.encode(batch.states, candidates, batch.histories)
        logits, values = learner.outputs(inputs)
        played = learner.tensor(candidates.rows_of_actions(batch.actions))
        is_known = learner.tensor(~np.isnan(batch.margins))
        errors = (values[played] - learner.tensor(np.nan_to_num(batch.margins))) * is_known
        return {
            "policy_loss": -learner.log_policy(logits, candidates)[played].mean(),
            "value_loss": errors.square().mean() / 2,
        }

    def _load(self, visit: int) -> _Loaded:
        if self._loaded and self._loaded.visit == visit:
            return self._loaded
        seed, group = self.config.seed, self.group
        if self._loaded and self._parts == 1:
            examples = self._loaded.examples
        else:
            self._loaded = None  # The last part is freed before the next is read.
            epoch, part = divmod(visit, self._parts)
            shuffled = np.random.default_rng([seed, epoch]).permutation(self._records.training)
            games = np.sort(np.array_split(shuffled, self._parts)[part])
            examples = self._read(np.resize(games, max(len(games), group.size)))
        random = np.random.default_rng([seed, visit, group.rank, 1])
        by_update = minibatches(len(examples.states), self._updates_a_visit, random)
        self._loaded = _Loaded(visit, examples, by_update)
        return self._loaded

    def _read(self, games: Ints) -> Examples:
        """This worker's share of some games."""
        own = games[self.group.rank :: self.group.size]
        return self._records.read(own, self.learner.network.reads_history)

    @cached_property
    def _held_out(self) -> Examples:
        games = np.random.default_rng(0).permutation(self._records.held_out)
        sizes = self._records.sizes[games]
        return self._read(
            games[sizes.cumsum() - sizes < HELD_OUT_ROOM * self.config.imitation.buffer]
        )

    def evaluate(self) -> Figures:
        """How the published network does on the games held out, in the turns that have a choice."""
        model, held_out = self.published.average.frozen(), self._held_out
        sums = dict.fromkeys(("choices", "agreement", "policy_loss", "finished", "value_loss"), 0.0)
        for start in range(0, len(held_out.states), _TURNS_AT_ONCE):
            batch = held_out.of_turns(np.arange(start, len(held_out.states))[:_TURNS_AT_ONCE])
            candidates = list_candidates(batch.states)
            logits, values = model.judge(batch.states, candidates, batch.histories)
            played, is_choice = candidates.rows_of_actions(batch.actions), candidates.sizes > 1
            errors = (values[played] - batch.margins)[is_choice]
            sums["choices"] += is_choice.sum()
            sums["agreement"] += (candidates.best(logits) == played)[is_choice].sum()
            sums["policy_loss"] -= np.log(candidates.softmax(logits)[played].clip(1e-12)).sum()
            sums["finished"] += np.isfinite(errors).sum()
            sums["value_loss"] += np.nansum(errors**2) / 2
        totals = self.group.totals({name: float(each) for name, each in sums.items()})
        if not (choices := totals["choices"]):
            return {}
        return {
            "held_out/choices": choices,
            "held_out/agreement": totals["agreement"] / choices,
            "held_out/policy_loss": totals["policy_loss"] / choices,
            "held_out/value_loss": totals["value_loss"] / max(1, totals["finished"]),
        }
