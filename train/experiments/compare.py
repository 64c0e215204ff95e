"""`compare`: which setting is better over its seeds, or whether one run still improves."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isnan
from typing import Any, Literal, TypeAlias

from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import one_of, path_of
from shkobba_eval.display.progress import Progress, keep_with
from shkobba_train.config.reading import Overrides, override_texts
from shkobba_train.config.schema import EQUILIBRIUM, PAST
from shkobba_train.experiments.comparison import Comparison
from shkobba_train.experiments.findings import Opponent, RunMargin, common_opponent, findings
from shkobba_train.experiments.games import Games, Ladder
from shkobba_train.experiments.grouping import arranged, grouped_runs, parsed_labels
from shkobba_train.experiments.report import prepare_comparison, write_comparison
from shkobba_train.experiments.stored_runs import MeasuredRun, StoredRun
from shkobba_train.experiments.sweep import Sweep
from shkobba_train.runs.result import Run

Place: TypeAlias = str | os.PathLike[str]
Runs: TypeAlias = Place | Run | Sweep

_PLAYED = "duel played now"


def compare(
    *runs: Runs | Sequence[Runs],
    report: Place | None = None,
    overwrite: bool = False,
    against: "AgentLike | None" = None,
    exploit: Literal["exact", "search"] | None = None,
    baseline: Overrides = (),
    ignore: str | Sequence[str] = (),
    label: Mapping[str, Overrides] | Sequence[str] = (),
    rounds: int | None = None,
    workers: int | None = None,
    trust: bool = False,
    quiet: bool = False,
) -> Comparison:
    """Group runs by the settings that differ, and compare the groups across their seeds.

    `runs` are runs, sweeps, their folders, or other programs' curves as CSV. `baseline` and each
    `label` pick a group by its settings: `label={"MMD": {"ppo.magnet": 0.05}}`. `report` is a
    folder for the page, the figures and the tables.
    """
    given: list[Any] = [
        r for each in runs for r in (each if isinstance(each, list | tuple) else [each])
    ]
    places = [path_of(each.folder if isinstance(each, Run | Sweep) else each) for each in given]
    if not places:
        raise ShkobbaError("give the runs to compare, or a folder that holds them.")
    one_of(exploit or "exact", "`exploit`", ["exact", "search"])
    labels = label if isinstance(label, Mapping) else parsed_labels(override_texts(label))
    notes: list[str] = []
    groups = grouped_runs(places, override_texts(ignore), notes)
    picks = {name: override_texts(each) for name, each in labels.items()}
    groups = arranged(groups, override_texts(baseline), picks)
    every = [run for group in groups for run in group.runs]
    if against == PAST and len(every) > 1:
        raise ShkobbaError('"past" is another agent for each run. Give `against` one for all.')
    if report:
        prepare_comparison(path_of(report), overwrite=overwrite)

    recipe = None if against is None or against in (PAST, EQUILIBRIUM) else Recipe.of(against)
    opponent = (
        Opponent(recipe.name, recipe.fingerprint) if recipe else common_opponent(every, against)
    )
    finished = [run for run in every if run.is_finished]
    results = {id(run): _as_stored(run, opponent, exploit) for run in finished}
    ours = [run for run in finished if isinstance(run, StoredRun)]
    is_logged = bool(results) and all(r.exploitability is not None for r in results.values())
    method = exploit or ("exact" if is_logged else None)
    ladder: Ladder | None = None

    def so_far() -> Comparison:
        return Comparison(**vars(findings(groups, opponent, results, notes, ladder, method)))

    try:
        with Progress("Playing", quiet=quiet, often_brief=True) as shown:
            games = Games(rounds, workers, trust, shown)
            lacking = [run for run in ours if isnan(results[id(run)].margin.mean)]
            for run, margin in games.margins(lacking, recipe) if recipe else ():
                results[id(run)] = replace(results[id(run)], margin=margin, source=_PLAYED)
            for run, gain in games.exploitabilities(ours, exploit) if exploit else ():
                results[id(run)] = replace(results[id(run)], exploitability=gain)
            if len(every) == 1 and isinstance(every[0], StoredRun):
                ladder = games.ladder(every[0], notes)
        if report:
            write_comparison(so_far(), path_of(report))
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            notes.append("It was interrupted, so some figures may be missing.")
        if isinstance(error, KeyboardInterrupt | OSError) or isinstance(error.__cause__, OSError):
            keep_with(error, so_far())
        raise
    return so_far()


def _as_stored(run: MeasuredRun, opponent: Opponent, exploit: str | None) -> RunMargin:
    """What a finished run has measured itself. If we are to exploit it, that is left open."""
    (row, margin), duel = run.last_evaluation(opponent.identity), run.duel(opponent.identity)
    is_open = exploit == "search" or (exploit and isinstance(run, StoredRun))
    gain = None if is_open else row.get("exploitability")
    source = "final duel" if duel else "last evaluation"
    return RunMargin(str(run.folder), run.seed, run.steps, duel or margin, source, gain)
