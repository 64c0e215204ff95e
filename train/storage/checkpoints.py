"""Checkpoints: weights files that also hold all that a run needs to go on."""

import logging
from pathlib import Path

from pydantic import BaseModel, ValidationError

from shkobba_agents.models.weights import (
    WEIGHTS_FILE,
    NewerFormatError,
    read_weights,
    weights_to_bytes,
)
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config
from shkobba_train.storage.run_folder import fixed_settings, write_whole, writing
from shkobba_train.trainer import Trainer

BEST_FILE = "best.safetensors"

_log = logging.getLogger(__name__)


class Progress(BaseModel):
    """Where a run stands, apart from its tensors."""

    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    evaluation_seconds: float = 0.0
    best_margin: float | None = None
    event_files: dict[str, int] = {}  # the size of each, so that what came later can be cut off


class Checkpoints:
    """The latest few of a run, by step, and the one that did best in evaluation."""

    def __init__(self, run: Path, config: Config) -> None:
        self._run, self._folder, self._config = run, run / "checkpoints", config

    def save(self, trainer: Trainer, progress: Progress, *, best: bool) -> None:
        network = trainer.learner.average
        notes = {"config": self._config.model_dump(mode="json"), "progress": progress.model_dump()}
        data = weights_to_bytes(network, notes, trainer.state_dict())
        with writing(self._folder):
            self._folder.mkdir(exist_ok=True)
        # The numbered file goes last: once it is there, so is all that a resumed run expects.
        if best:
            write_whole(self._folder / BEST_FILE, data)
        about = {"config": notes["config"], "steps": progress.steps}
        write_whole(self._run / WEIGHTS_FILE, weights_to_bytes(network, about))
        write_whole(self._folder / f"step-{progress.steps:015}.safetensors", data)
        for old in self._numbered()[self._config.checkpoints.kept :]:
            old.unlink()

    def latest(self) -> tuple[Path, Progress] | None:
        """The newest checkpoint that is whole and is this run's. Newer ones are set aside."""
        faults: dict[Path, ShkobbaError] = {}
        for path in self._numbered():
            try:
                progress = self._progress_in(path)
            except NewerFormatError:
                raise
            except ShkobbaError as error:
                faults[path] = error
                continue
            for faulty, fault in faults.items():
                aside = faulty.replace(faulty.with_suffix(".unusable"))
                _log.warning("%s It is now %s; going on from %s.", fault, aside.name, path.name)
            return path, progress
        if faults:
            raise ShkobbaError(f"no checkpoint can be resumed: {next(iter(faults.values()))}")
        if (self._run / WEIGHTS_FILE).exists() and not self._folder.exists():
            raise ShkobbaError(
                f"{self._run} has no checkpoints left. Start a new run with init={self._run}."
            )
        return None

    def _numbered(self) -> list[Path]:
        return sorted(self._folder.glob("step-*.safetensors"), reverse=True)

    def _progress_in(self, path: Path) -> Progress:
        header, _ = read_weights(path)
        try:
            config = Config.model_validate(header["config"])
            progress = Progress.model_validate(header["progress"])
        except (KeyError, ValidationError):
            raise ShkobbaError(f"{path} holds weights, but is not a checkpoint.") from None
        if fixed_settings(config) != fixed_settings(self._config):
            raise ShkobbaError(f"{path} is a checkpoint of another run.")
        return progress
