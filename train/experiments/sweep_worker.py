"""One process's part in a sweep: it checks and trains the runs that it is handed, one at a time."""

import logging
import signal
import time
import traceback
from collections.abc import MutableSequence
from pathlib import Path
from typing import NamedTuple

from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config
from shkobba_train.storage.run_folder import is_run, wait_until_free

SECONDS_TO_SAVE = 6.0
"""How long a run gets to save itself when its sweep stops or is killed."""


class Job(NamedTuple):
    number: int  # of the run in its sweep
    config: Config
    folder: Path
    is_check: bool


class SweepWorker:
    """A job's outcome is None, or words for why it failed. `moves` is shared, and is by run.

    Only a worker imports torch, so the sweep does not wait for that twice.
    """

    seconds_to_close = SECONDS_TO_SAVE

    def __init__(self, moves: MutableSequence[int], *, is_here: bool, accept_changes: bool) -> None:
        self._moves, self._is_here, self._accept_changes = moves, is_here, accept_changes
        self._is_training = False

    def run(self, job: Job) -> str | None:
        try:
            return self._check(job) if job.is_check else self._train(job)
        except ShkobbaError as error:
            return str(error)
        except MemoryError:
            return "it ran out of memory. Try fewer --jobs."
        except (Exception, SystemExit):
            return f"it ended in an error:\n{traceback.format_exc().rstrip()}"

    def close(self) -> None:
        """Have the run in hand save itself, as it does on a scheduler's signal."""
        deadline = time.monotonic() + SECONDS_TO_SAVE
        while self._is_training and time.monotonic() < deadline:
            signal.raise_signal(signal.SIGTERM)
            time.sleep(0.05)

    def _check(self, job: Job) -> str | None:
        from shkobba_train.run import check_run

        logging.disable(logging.WARNING)  # The run gives its warnings when it starts.
        try:
            check_run(
                job.config, job.folder, is_here=self._is_here, accept_changes=self._accept_changes
            )
        finally:
            logging.disable(logging.NOTSET)
        return None

    def _train(self, job: Job) -> str | None:
        from shkobba_train.run import train

        def observe(steps: int, _: object) -> None:
            self._moves[job.number] = min(steps, job.config.steps)

        if resume := is_run(job.folder):  # A worker of a sweep just killed may still be saving it.
            wait_until_free(job.folder, SECONDS_TO_SAVE)
        self._is_training = True
        try:
            run = train(
                job.config,
                job.folder,
                resume=resume,
                observer=observe,
                accept_changes=self._accept_changes,
            )
        finally:
            self._is_training = False
        assert run is not None
        return f"a signal stopped it at {run.steps:,} moves." if run.stopped_by else None
