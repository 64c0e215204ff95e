"""What the leader alone keeps: the log, the checkpoints, and a snapshot to fall back on."""

import threading
import time

from shkobba_train.config.schema import Config
from shkobba_train.evaluation.monitor import margin_tags
from shkobba_train.storage.checkpoints import Progress, Snapshot
from shkobba_train.storage.events import EventLog
from shkobba_train.storage.run_folder import RunFolder
from shkobba_train.trainer import Trainer

_SNAPSHOT_SECONDS, _SNAPSHOT_SHARE = 1.0, 0.03
"""Snapshots are taken at most this often, and take at most this share of the time."""


class Books:
    """Only between updates is a trainer in a state that a run can go on from.

    So a recent snapshot of that state is held in memory. Whatever then ends the run in mid-update,
    be it a signal, a lost worker or an error, `save_held` has something whole to write.
    `saved` is the progress of the newest checkpoint on disk, and `figures` the last logged.
    """

    def __init__(self, folder: RunFolder, config: Config, progress: Progress) -> None:
        self._folder, self._config, self._progress = folder, config, progress
        self._events = EventLog(folder, progress.event_files, progress.steps)
        self._events.describe(config, margin_tags(config), progress.steps)
        self.saved = progress.model_copy()
        self.figures: dict[str, float] = {}
        self._held: Snapshot | None = None
        self._saved_at, self._next_snapshot, self._is_saved = time.monotonic(), 0.0, False
        self._lock = threading.Lock()  # Another thread saves if the main one is stuck.

    def hold(self, trainer: Trainer, *, is_best: bool = False) -> None:
        """Take a snapshot, unless this very state has just been saved."""
        if self._is_saved and self.saved == self._progress:
            return
        started = time.thread_time()
        self._held = None  # It may be too large to have twice.
        self._progress.event_files = self._events.sizes()
        self._held = Snapshot.of(trainer, self._progress, is_best=is_best)
        pause = max(_SNAPSHOT_SECONDS, (time.thread_time() - started) / _SNAPSHOT_SHARE)
        self._next_snapshot = time.monotonic() + pause if self._progress.updates else 0.0

    def enter(self, trainer: Trainer, figures: dict[str, float]) -> None:
        """Log an update, and write a checkpoint if it is the best, the last, or due."""
        config, progress, now = self._config, self._progress, time.monotonic()
        self._events.add(figures, progress.steps)
        self.figures = figures
        margin, best = figures.get(margin_tags(config)[-1]), progress.best_margin
        if is_best := margin is not None and (best is None or margin > best):
            progress.best_margin = margin
        is_due = now - self._saved_at >= config.checkpoints.seconds
        if is_best or is_due or progress.steps >= config.steps:
            self.hold(trainer, is_best=is_best)
            self.save_held()
        elif now >= self._next_snapshot:
            self.hold(trainer)

    def save_held(self, *, even_untrained: bool = True) -> None:
        with self._lock:
            if self._held and (even_untrained or self._held.progress.updates):
                self._held.write(self._folder, self._config.checkpoints.kept)
                self.saved, self._held = self._held.progress, None
                self._saved_at, self._is_saved = time.monotonic(), True

    def close(self) -> None:
        self._events.close()
