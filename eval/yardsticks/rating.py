"""`rate`: the error rate and the strength of an agent, or of each player in a file of records."""

import json
import os
from collections.abc import Collection, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import join
from shkobba_agents.loading.recipes import AgentLike, load_agent
from shkobba_agents.loading.specs import NAMED_AGENTS
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.json_input import STANDARD_INPUT
from shkobba_env.inputs import path_of, whole_number
from shkobba_env.rules import as_rules
from shkobba_env.system.files import prepare_folder, replace_files
from shkobba_eval.batches import DuelBatch
from shkobba_eval.display.progress import followed, keep_with
from shkobba_eval.keywords import GivenRules, refuse_given, rules_among, stated_rules
from shkobba_eval.parallel import Worker, imap
from shkobba_eval.schedule import Schedule
from shkobba_eval.sides import Subject
from shkobba_eval.yardsticks.error_rates import ErrorRate, PlayedTurns, Rater
from shkobba_eval.yardsticks.rating_tables import OPPONENT, Ratings
from shkobba_eval.yardsticks.recorded_players import RecordRater
from shkobba_eval.yardsticks.sharing import MAX_WORLDS, WORKER_BYTES, SubjectWorker, small_chunks

DEFAULT_ROUNDS = {2: 600, 4: 200}
"""For an agent, by the number of players."""

DEFAULT_WORLDS = 288

_AGENT_SUFFIXES, _RECORD_SUFFIXES = (".safetensors", ".onnx"), (".jsonl", ".ndjson", ".json")


def rate(
    subject: AgentLike,
    *,
    rounds: int | None = None,
    player: str | Collection[str] | None = None,
    views: str | os.PathLike[str] | None = None,
    worlds: int | None = None,
    quick: bool = False,
    keep_going: bool = False,
    rules: GivenRules = None,
    players: int | None = None,
    target: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    move_timeout: float | None = None,
    quiet: bool = False,
) -> Ratings:
    """The points that a player loses a round against a judge, and its strength on the dial.

    `subject` is an agent, which plays `hard`, or a file of game records. With `quick`, the critic
    judges in place of a search, and a file of any length is read as it goes.
    """
    if quick:
        refuse_given({"`worlds`": worlds, "`views`": views}, "needs the search that `quick` omits")
    else:
        worlds = whole_number(DEFAULT_WORLDS if worlds is None else worlds, "worlds", 1, MAX_WORLDS)
    rules, seed = stated_rules(rules, players, target), whole_number(seed, "`seed`", 0, 2**64)
    setup: dict[str, Any] = {"seed": seed, "worlds": worlds, "quick": quick}
    folder = _empty_folder(path_of(views)) if views else None
    if isinstance(subject, str | os.PathLike) and _names_records(path := os.fspath(subject)):
        refuse_given(
            {"`players`": players, "`move_timeout`": move_timeout},
            "is for an agent. Game records carry their own rules, and `player` picks a player",
        )
        named = [player] if isinstance(player, str) else player or ()
        names = frozenset(normalize("NFC", name).strip() for name in named)
        rater = RecordRater(path, as_rules(rules), names, keep_going, worlds, seed)
        most = None if rounds is None else whole_number(rounds, "`rounds`", 1, 2**63)
        jobs, total = rater.jobs(most)
        results = _totals(rater, jobs, workers, {"records": path} | setup)
    else:
        for_records = {"`player`": player or None, "`keep_going`": keep_going}
        refuse_given(for_records, "is for a file of game records")
        agent = Subject(subject, move_timeout, rules.get("players"))
        rules = rules_among([agent.recipe], rules)
        wanted = DEFAULT_ROUNDS[rules.players] if rounds is None else rounds
        schedule = Schedule.of(rules, wanted, None, seed)
        setup = {"agent": agent.name, "fingerprint": agent.fingerprint, "rules": rules} | setup
        total, chunks = 2 * schedule.shuffles, small_chunks(schedule.shuffles)
        results = _totals(_AgentRater(agent, schedule, worlds), chunks, workers, setup)

    try:
        found = followed(results, total, lambda so_far: so_far.rounds, quiet=quiet)
    except BaseException as error:
        _write_views(getattr(error, "result", None), folder)
        raise
    _write_views(found, folder)
    return found


def _totals(
    rater: Worker[Any, Ratings], jobs: Iterable[Any], workers: int | None, setup: dict[str, Any]
) -> Generator[Ratings, None, None]:
    """The results so far. They share one dictionary, since a file may have very many players."""
    total = Ratings(setup=setup)
    with closing(imap(rater, jobs, workers, bytes_each=WORKER_BYTES)) as parts:
        for _, part in parts:
            for name, found in part.players.items():
                total.players[name] = total.players.get(name, ErrorRate()) + found
            total = replace(
                total,
                rounds=total.rounds + part.rounds,
                skipped=total.skipped + part.skipped,
                first_fault=total.first_fault or part.first_fault,
            )
            if total.rounds:
                yield total
    if isinstance(rater, RecordRater):
        rater.require_players(total.players, total.rounds, total.first_fault)
    yield replace(total, partial=False)


class _AgentRater(SubjectWorker[range, Ratings]):
    """One process's share. An observation is a shuffle, played once from each side."""

    def __init__(self, subject: Subject, schedule: Schedule, worlds: int | None) -> None:
        super().__init__(subject)
        self._schedule, self._worlds = schedule, worlds

    def run(self, chunk: range) -> Ratings:
        names = [*(each.name for each in self.subject.recipe.partners), OPPONENT]
        batch = DuelBatch((self.team(0), [self._opponent]), self._schedule, chunk, names)
        own = [turn for turn in batch.turns() if turn.team == 0]
        rows = np.concatenate([turn.rows for turn in own])
        turns = PlayedTurns(
            join([turn.views for turn in own]),
            np.concatenate([turn.moves for turn in own]),
            np.concatenate([turn.actions for turn in own]),
            owners=np.zeros_like(rows),
            observations=rows // 2,
            seats_held=np.full(len(rows), self._schedule.rules.players // 2),
            lines=np.zeros_like(rows),
        )
        [(_, found)] = self._rater.error_rates(turns, self._schedule.agent_seed(chunk, len(names)))
        return Ratings(2 * len(chunk), {self.subject.name: replace(found, rounds=2 * len(chunk))})

    @cached_property
    def _opponent(self) -> Agent:
        return load_agent(OPPONENT)

    @cached_property
    def _rater(self) -> Rater:
        return Rater(self._worlds)


def _names_records(text: str) -> bool:
    """An agent's name comes before a file of that name, as in every spec."""
    path, word = path_of(text), text.strip().lower()
    if word in NAMED_AGENTS or word.startswith(("py:", "cmd:")) or os.path.isdir(path):  # noqa: PTH112
        return False
    if os.path.exists(path):  # noqa: PTH110 (A name may be too long for a path.)
        return not word.endswith(_AGENT_SUFFIXES)
    return text == STANDARD_INPUT or word.endswith(_RECORD_SUFFIXES)


def _empty_folder(folder: Path) -> Path:
    with attempt(f"write the views to {folder}"):
        prepare_folder(folder)
        if any(folder.iterdir()):
            raise ShkobbaError(f"{folder} is not empty. Give `views` a new or empty folder.")
    return folder


def _write_views(found: Ratings | None, folder: Path | None) -> None:
    """Write each player's costliest moves. The files are numbered, since a name may be any text."""
    if found is None or folder is None:
        return
    files: dict[str, list[Path]] = {name: [] for name in found.players}
    contents: dict[Path, bytes] = {}
    for name, error_rate in found.players.items():
        for move in error_rate.costliest:
            files[name].append(folder / f"{len(contents) + 1}.json")
            contents[files[name][-1]] = json.dumps(move.view).encode() + b"\n"
    try:
        with attempt(f"write the views to {folder}"):
            replace_files(contents)
    except ShkobbaError as error:  # A full disk must not cost the figures.
        keep_with(error, found)
        raise
    found.files.update(files)
