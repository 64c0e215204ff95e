"""Checkpoints: weights files that also hold all that a run needs to go on."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import BaseModel

from shkobba_agents.models.weights import read_header, weights_to_bytes
from shkobba_agents.paths import WEIGHTS_FILE
from shkobba_env.errors import ShkobbaError
from shkobba_env.system.files import discard
from shkobba_train.config.schema import Config
from shkobba_train.migrations import current_progress
from shkobba_train.storage.run_folder import (
    BEST_FILE,
    CHECKPOINTS,
    SNAPSHOTS,
    RunFolder,
    numbered_checkpoints,
    numbered_name,
    write_whole,
    writing,
)
from shkobba_train.storage.sources import Digests

if TYPE_CHECKING:  # Reading a checkpoint's header needs no torch.
    from shkobba_train.trainer import Trainer


class RunState(BaseModel):
    """Where a run stands, apart from its tensors."""

    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    evaluation_seconds: float = 0.0
    simulated_moves: int | None = None
    """The moves of playouts and searches too, if they have been counted from the start."""
    best_margin: float | None = None
    event_files: dict[str, int] = {}
    """The size of each, so that what was logged later can be cut off."""
    digests: Digests = {}
    unevaluated: dict[str, float] | None = None
    """The last update's figures, while the evaluation that is due after it has not ended."""


class Header(NamedTuple):
    """What a stored checkpoint says about itself."""

    path: Path
    config: Config
    progress: RunState
    fields: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = read_header(path)
        try:
            config = Config.model_validate(fields["config"])
            return cls(path, config, RunState.model_validate(current_progress(fields)), fields)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ShkobbaError(f"{path} holds weights, but is not a checkpoint.") from None


class HeldCheckpoint(NamedTuple):
    """The files of one checkpoint, in memory. Training may go on without changing them."""

    progress: RunState
    checkpoint: bytes
    weights: bytes
    is_best: bool

    @classmethod
    def of(cls, trainer: "Trainer", progress: RunState, *, is_best: bool = False) -> Self:
        network, config = trainer.published, trainer.config.model_dump(mode="json")
        notes = {"config": config, "progress": progress.model_dump()}
        checkpoint = weights_to_bytes(network, notes, trainer.state_dict())
        return cls(progress.model_copy(deep=True), checkpoint, _weights_of(trainer), is_best)

    def write(self, folder: RunFolder, kept: int) -> None:
        """Store it as the run's latest, and keep only the newest few checkpoints."""
        checkpoints = folder.path / CHECKPOINTS
        with writing(checkpoints):
            checkpoints.mkdir(exist_ok=True)
        # The numbered file goes last: once it is there, so is all that a resumed run expects.
        if self.is_best:
            write_whole(checkpoints / BEST_FILE, self.checkpoint)
        write_whole(folder.path / WEIGHTS_FILE, self.weights)
        write_whole(checkpoints / numbered_name(self.progress.steps), self.checkpoint)
        if not folder.mark.saved:
            folder.mark.saved = True
            folder.write_mark()
        with writing(checkpoints):
            for old in numbered_checkpoints(folder.path)[kept:]:
                discard(old)


def write_snapshot(folder: RunFolder, trainer: "Trainer", step: int) -> None:
    """Keep the weights for good, without what only resuming needs."""
    with writing(folder.path / SNAPSHOTS):
        (folder.path / SNAPSHOTS).mkdir(exist_ok=True)
    write_whole(folder.path / SNAPSHOTS / numbered_name(step), _weights_of(trainer))


def _weights_of(trainer: "Trainer") -> bytes:
    notes = {"config": trainer.config.model_dump(mode="json"), "steps": trainer.steps}
    return weights_to_bytes(trainer.published, notes)
