"""The process group of workers on one machine. They share memory, and open no socket."""

import ctypes
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.sharedctypes import RawArray
from typing import Any

import torch
from torch import Tensor

from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError

_SLOT_BYTES = 1 << 20
"""A larger tensor is exchanged in pieces."""


def make_slots(size: int) -> Any:
    """The memory that a group of this size shares. It can be given to a process as that starts."""
    return RawArray(ctypes.c_uint8, 2 * size * _SLOT_BYTES)


class SharedMemoryGroup(ProcessGroup):
    """Each worker writes its tensor to its own slot, waits for the others, and reads all the slots.

    Two sets of slots are used in turn, so nobody overwrites what another is still reading, and an
    exchange needs one barrier. That is a byte through a pipe to the leader and a byte back, so a
    worker that has died is noticed at once. The leader has a link to each follower, and `why_lost`
    says, by a link's index, why it has closed.
    """

    def __init__(
        self,
        rank: int,
        size: int,
        slots: Any,
        links: Sequence[Any],
        why_lost: Callable[[int], str] = lambda _: "another worker has died.",
    ) -> None:
        super().__init__(rank, size)
        self._sets = list(torch.frombuffer(slots, dtype=torch.uint8).view(2, size, _SLOT_BYTES))
        self._links, self._why_lost = links, why_lost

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
                link.send_bytes(b".")

    def _hear_all(self) -> None:
        for index, link in enumerate(self._links):
            if not _is_heard(link):
                raise WorkerLostError(self._why_lost(index))


def _is_heard(link: Any) -> bool:
    while True:
        try:
            return bool(link.recv_bytes())
        except InterruptedError:  # On Windows, by a Ctrl-C that is only being noted.
            continue
        except (EOFError, OSError):
            return False
