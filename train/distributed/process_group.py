"""What the workers of a run say to each other. With one worker, nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import Tensor


class WorkerLostError(RuntimeError):
    """Another worker has died or cannot be reached."""


@dataclass(frozen=True)
class ProcessGroup:
    """This worker's place among all. Every worker must make the same calls in the same order."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """The leader alone reads and writes the run folder."""
        return self.rank == 0

    def share(self, total: int) -> int:
        """This worker's part of some work, and at least one piece."""
        return max(1, (total + self.size - 1 - self.rank) // self.size)

    def add_up(self, tensor: Tensor) -> Tensor:
        """The sum of all workers' tensors. It may be the one given, changed in place."""
        if self.size == 1:
            return tensor
        total = tensor.cpu()
        with _watching():
            dist.all_reduce(total)
        return total.to(tensor.device)

    def totals(self, numbers: dict[str, float]) -> dict[str, float]:
        total = self.add_up(torch.tensor(list(numbers.values()), dtype=torch.float64))
        return dict(zip(numbers, total.tolist(), strict=True))

    def highest(self, number: int) -> int:
        numbers = torch.zeros(self.size, dtype=torch.int64)
        numbers[self.rank] = number
        return int(self.add_up(numbers).max())

    def exchange(self, data: bytes) -> list[bytes]:
        """Every worker's bytes, by rank."""
        if self.size == 1:
            return [data]
        sizes = torch.zeros(self.size, dtype=torch.int64)
        sizes[self.rank] = len(data)
        parts = []
        for rank, size in enumerate(self.add_up(sizes).tolist()):
            part = bytearray(data if rank == self.rank else size)
            if size:
                with _watching():
                    dist.broadcast(torch.frombuffer(part, dtype=torch.uint8), rank)
            parts.append(bytes(part))
        return parts


@contextmanager
def _watching() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise WorkerLostError(
            "another worker has died or cannot be reached. "
            "The last checkpoint is whole: go on from it with --resume."
        ) from error
