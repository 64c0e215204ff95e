"""Whether one run is still improving: a tournament among its snapshots."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.tournament.round_robin import Tournament
from shkobba_eval.tournament.summary import summarise
from shkobba_train.evaluation.agent import spec_of
from shkobba_train.experiments.stored_runs import StoredRun
from shkobba_train.storage.run_folder import SNAPSHOTS, numbered_checkpoints, step_of

MOST_RATED = 12
"""Of more snapshots than this, so many are rated, evenly spaced."""


@dataclass(frozen=True)
class Rung:
    """One snapshot. `behind_latest` is the latest one's margin over it, in their own games."""

    step: int
    rating: Estimate
    behind_latest: Estimate | None


@dataclass(frozen=True)
class Ladder:
    """Ratings on the Elo scale, from `rounds` duplicate rounds for each pair. They average zero."""

    rounds: int
    ratings: list[Rung]


def rate_snapshots(
    run: StoredRun,
    rounds: int,
    notes: list[str],
    on_progress: Callable[[Tournament], object],
    *,
    trust: bool,
    workers: int | None,
) -> Ladder | None:
    """The run's ladder, or None with the reason in `notes`."""
    files = _weights_to_rate(run, notes)
    if len(files) < 2:
        return None
    if run.config.network.needs_trust and not trust:
        code = run.config.network.code
        notes.append(
            f'Rating the snapshots would run the code at "{code}". If you trust it, add --trust.'
        )
        return None
    names = [str(step_of(file)) for file in files]
    agents = [f"{step_of(file)}={spec_of(run.config, file)}" for file in files]
    tournament = Tournament(agents, rules=run.config.rules.build(), rounds=rounds)
    tournament.play(workers=workers, on_progress=lambda: on_progress(tournament))
    summary = summarise(tournament)
    ratings = {each.name: each.rating for each in summary.standings}
    leads = [summary.between(names[-1], name) for name in names]
    return Ladder(
        rounds,
        [
            Rung(int(name), ratings[name], lead[0] if lead else None)
            for name, lead in zip(names, leads, strict=True)
        ],
    )


def _weights_to_rate(run: StoredRun, notes: list[str]) -> list[Path]:
    """The snapshots, oldest first, or for want of them the checkpoints."""
    files = numbered_checkpoints(run.folder, SNAPSHOTS)[::-1]
    if len(files) < 2 and run.config.checkpoints.every:
        notes.append("The run has not kept two snapshots yet.")
    elif len(files) < 2:
        advice = f"To keep some, train with checkpoints.every={max(1, run.config.steps // 10)}."
        files = numbered_checkpoints(run.folder)[::-1]
        notes.append(
            f"The run has no snapshots to rate. {advice}"
            if len(files) < 2
            else "The run has no snapshots, so its last checkpoints are rated. Some of those were "
            f"kept for a lucky evaluation, and they show little of the training. {advice}"
        )
    if len(files) > MOST_RATED:
        notes.append(f"{MOST_RATED} of the {len(files):,} snapshots are rated, evenly spaced.")
        files = [files[round(place)] for place in np.linspace(0, len(files) - 1, MOST_RATED)]
    return files
