"""What the workers of a run say to each other, whatever carries it."""

import torch
from torch import Tensor


class WorkerLostError(RuntimeError):
    """Another worker has died or cannot be reached."""


class ProcessGroup:
    """This worker's place among all. Every worker must make the same calls in the same order.

    `ProcessGroup()` is a worker on its own. A subclass carries tensors between processes.
    """

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size

    @property
    def leads(self) -> bool:
        """Whether this is the first worker, which alone reads and writes the run folder."""
        return self.rank == 0

    def share(self, total: int) -> int:
        """This worker's part of some work, and at least one piece."""
        return max(1, (total + self.size - 1 - self.rank) // self.size)

    def add_up(self, tensor: Tensor) -> Tensor:
        """The sum of all workers' tensors (all-reduce). It may be the given one, overwritten."""
        if self.size == 1:
            return tensor
        total = tensor.detach().cpu().contiguous()
        self._all_reduce(total.view(-1))
        return total.to(tensor.device)

    def totals(self, numbers: dict[str, float]) -> dict[str, float]:
        """The sum over the workers of each number. All must give the same keys in one order."""
        if self.size == 1:
            return {name: float(number) for name, number in numbers.items()}
        total = self.add_up(torch.tensor(list(numbers.values()), dtype=torch.float64))
        return dict(zip(numbers, total.tolist(), strict=True))

    def highest(self, number: int) -> int:
        return max(self._gather(number))

    def exchange(self, data: bytes) -> list[bytes]:
        """Every worker's bytes, by rank (all-gather)."""
        if self.size == 1:
            return [data]
        parts = []
        for rank, size in enumerate(self._gather(len(data))):
            part = bytearray(data if rank == self.rank else size)
            if size:
                self._broadcast(torch.frombuffer(part, dtype=torch.uint8), rank)
            parts.append(data if rank == self.rank else bytes(part))
        return parts

    def _gather(self, number: int) -> list[int]:
        numbers = [number * (rank == self.rank) for rank in range(self.size)]
        return self.add_up(torch.tensor(numbers)).tolist()

    def _all_reduce(self, flat: Tensor) -> None:
        """Replace a flat tensor on the CPU by its sum over the workers."""
        raise NotImplementedError

    def _broadcast(self, flat: Tensor, source: int) -> None:
        """Replace a flat tensor on the CPU by that of the worker `source`."""
        raise NotImplementedError
