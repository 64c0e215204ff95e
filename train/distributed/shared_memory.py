"""The process group of workers on one machine. They share memory, and open no socket."""

import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError

_SLOT_BYTES = 1 << 20
"""A larger tensor is exchanged in pieces."""

_HERE, _LAST_WORDS = b".", b"!"


class Link(NamedTuple):
    """The pipes between the leader and one follower, as one of the two sees them."""

    incoming: int
    outgoing: int

    def say_last_words(self, text: str) -> None:
        """Tell the leader why this follower stops. It reads that at its next exchange."""
        with suppress(OSError):
            os.write(self.outgoing, _LAST_WORDS + text.encode(errors="replace")[:2000])


class SilentPeerError(WorkerLostError):
    """The link at this index has closed without a word."""

    def __init__(self, index: int) -> None:
        super().__init__("another worker has died.")
        self.index = index


def make_slots(path: Path, size: int) -> None:
    """Write the file that a group maps. A sparse one would turn a full disk into a bus error."""
    path.write_bytes(bytes(2 * size * _SLOT_BYTES))


def map_slots(path: Path) -> Tensor:
    with path.open("r+b") as file:
        return torch.frombuffer(mmap.mmap(file.fileno(), 0), dtype=torch.uint8)


class SharedMemoryGroup(ProcessGroup):
    """Each worker writes its tensor to its own slot, waits for the others, and reads all the slots.

    Two sets of slots are used in turn, so nobody overwrites what another is still reading, and an
    exchange needs one barrier. That is a byte through a pipe to the leader and a byte back, so a
    worker that has died is noticed at once. The leader has a link to each follower.
    """

    def __init__(self, rank: int, size: int, slots: Tensor, links: Sequence[Link]) -> None:
        super().__init__(rank, size)
        self._sets, self._links = list(slots.view(2, size, _SLOT_BYTES)), links

    def _all_reduce(self, flat: Tensor) -> None:
        for piece in torch.split(flat, _SLOT_BYTES // flat.element_size()):
            slots = self._next_slots(piece)
            slots[self.rank].copy_(piece)
            self._barrier()
            torch.add(slots[0], slots[1], out=piece)
            for slot in slots[2:]:  # In the same order everywhere, so that all round alike.
                piece.add_(slot)

    def _broadcast(self, flat: Tensor, source: int) -> None:
        for piece in torch.split(flat, _SLOT_BYTES // flat.element_size()):
            slot = self._next_slots(piece)[source]
            if self.rank == source:
                slot.copy_(piece)
            self._barrier()
            piece.copy_(slot)

    def _next_slots(self, like: Tensor) -> Sequence[Tensor]:
        self._sets.reverse()
        return self._sets[0][:, : like.nbytes].view(like.dtype).unbind()

    def _barrier(self) -> None:
        if self.leads:
            self._hear_all()
            self._tell_all()
        else:
            self._tell_all()
            self._hear_all()

    def _tell_all(self) -> None:
        for link in self._links:
            with suppress(OSError):  # That it has gone will show when it is next heard.
                os.write(link.outgoing, _HERE)

    def _hear_all(self) -> None:
        for index, link in enumerate(self._links):
            word = os.read(link.incoming, 1)
            if word == _LAST_WORDS:
                reason = os.read(link.incoming, 2000).decode(errors="replace")
                raise WorkerLostError(f"another worker has stopped: {reason}")
            if word != _HERE:
                raise SilentPeerError(index)
