"""What the leader alone writes: the log, the curves, the checkpoints and the snapshots."""

import threading
import time

from shkobba_train.config.schema import Config
from shkobba_train.evaluation.duels import Milestones, evaluation_steps, margin_tags
from shkobba_train.storage.checkpoints import HeldCheckpoint, RunState, write_snapshot
from shkobba_train.storage.events import EventLog
from shkobba_train.storage.measurements import Curves
from shkobba_train.storage.run_folder import RunFolder
from shkobba_train.trainer import Trainer

_HOLD_SECONDS, _HOLD_SHARE = 1.0, 0.03
"""The state is copied at most this often, and that takes at most this share of the time."""


class RunWriter:
    """Only between updates is a trainer in a state that a run can go on from.

    So a recent copy of that state is held in memory. Whatever then ends the run in mid-update,
    be it a signal, a lost worker or an error, `save_held` has something whole to write.
    `saved` is the progress of the newest checkpoint on disk, and `figures` the last logged.
    """

    def __init__(self, folder: RunFolder, config: Config, progress: RunState) -> None:
        self._folder, self._config, self._progress = folder, config, progress
        self._events = EventLog(folder, progress.event_files, progress.steps)
        self._events.describe(config, margin_tags(config), progress.steps)
        self.curves = Curves(folder.path, progress.steps)
        every = config.checkpoints.every
        self._snapshots = Milestones.of(config, every) if every else None
        self._evaluations = evaluation_steps(config)
        self.saved = progress.model_copy()
        self.figures: dict[str, float] = {}
        self._held: HeldCheckpoint | None = None
        self._saved_at, self._next_hold, self._is_saved = time.monotonic(), 0.0, False
        self._lock = threading.Lock()  # Another thread saves if the main one is stuck.

    def hold(self, trainer: Trainer, *, is_best: bool = False) -> None:
        """Copy the state, unless it has just been saved."""
        if self._is_saved and self.saved == self._progress:
            return
        started = time.thread_time()
        self._held = None  # It may be too large to have twice.
        self._progress.event_files = self._events.sizes()
        self._held = HeldCheckpoint.of(trainer, self._progress, is_best=is_best)
        pause = max(_HOLD_SECONDS, (time.thread_time() - started) / _HOLD_SHARE)
        self._next_hold = time.monotonic() + pause if self._progress.updates else 0.0

    def keep_snapshot(self, trainer: Trainer, steps_before: int | None) -> None:
        """Write the weights if one is due: at the start, or after the update just made."""
        due, steps = self._snapshots, trainer.steps
        if due and (steps_before is None or due.lies_between(steps_before, steps)):
            write_snapshot(self._folder, trainer, due.latest(steps))

    def log_update(self, trainer: Trainer, figures: dict[str, float]) -> None:
        """Log an update, and write a checkpoint if it is the best, the last, or due."""
        config, progress, now = self._config, self._progress, time.monotonic()
        self._events.add(figures, progress.steps)
        self.figures = figures
        margin, best = figures.get(margin_tags(config)[-1]), progress.best_margin
        if margin is not None:
            step = self._evaluations.latest(progress.steps)
            place = {"seconds": round(progress.seconds - progress.evaluation_seconds, 3)}
            if progress.simulated_moves is not None:
                place["simulated_moves"] = progress.simulated_moves
            self.curves.add(step, progress.steps, place, figures)
        if not progress.updates:  # Untrained weights are not worth a checkpoint.
            self.hold(trainer)
            return
        if is_best := margin is not None and (best is None or margin > best):
            progress.best_margin = margin
        is_due = now - self._saved_at >= config.checkpoints.seconds
        if is_best or is_due or progress.steps >= config.steps:
            self.hold(trainer, is_best=is_best)
            self.save_held()
        elif now >= self._next_hold:
            self.hold(trainer)

    def save_held(self, *, even_untrained: bool = True) -> None:
        with self._lock:
            if self._held and (even_untrained or self._held.progress.updates):
                self.curves.write()  # It may run ahead of a checkpoint, but never lags behind one.
                self._held.write(self._folder, self._config.checkpoints.kept)
                self.saved, self._held = self._held.progress, None
                self._saved_at, self._is_saved = time.monotonic(), True

    def close(self) -> None:
        self._events.close()
