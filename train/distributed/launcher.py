"""Workers that `torchrun` or the like has started, on any hosts. They exchange through gloo."""

import json
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from ipaddress import ip_address
from typing import Any
from uuid import uuid4

import psutil
import torch.distributed as dist
from torch import Tensor
from torch.distributed import PrefixStore, Store, rendezvous  # type: ignore[attr-defined]

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import parse_count, whole_number
from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError

MEETING_TIMEOUT = timedelta(minutes=3)
"""How long the workers wait for each other at the start."""

TIMEOUT = timedelta(minutes=30)
"""How long a worker then waits for one that is silent. One that has died is noticed at once."""

_CONNECT_TIMEOUT = timedelta(seconds=30)  # All have just met, so one that is missing has died.
_INTERFACE = "GLOO_SOCKET_IFNAME"


class GlooGroup(ProcessGroup):
    """Its store is the launcher's, so what it remembers outlives a restart of the workers."""

    def __init__(self, rank: int, size: int, store: Store) -> None:
        super().__init__(rank, size)
        self._store = store

    def remember(self, key: str, text: str) -> None:
        self._store.set(f"remembered/{key}", json.dumps(text))

    def recall(self, key: str) -> str | None:
        key = f"remembered/{key}"
        return json.loads(self._store.get(key)) if self._store.check([key]) else None

    def _all_reduce(self, flat: Tensor) -> None:
        with _lost_as("another worker has died or cannot be reached."):
            dist.all_reduce(flat)

    def _broadcast(self, flat: Tensor, source: int) -> None:
        with _lost_as("another worker has died or cannot be reached."):
            dist.broadcast(flat, source)


def launched_rank() -> int | None:
    """This process's rank, if a launcher started it."""
    if not (os.environ.get("RANK") and os.environ.get("WORLD_SIZE")):
        return None
    if missing := [name for name in ("MASTER_ADDR", "MASTER_PORT") if not os.environ.get(name)]:
        raise ShkobbaError(
            f"RANK and WORLD_SIZE are set, as by a launcher, but not {' and '.join(missing)}. "
            "Start the run with torchrun, or unset RANK and WORLD_SIZE to train on this machine."
        )
    return _number("RANK", 0, _number("WORLD_SIZE", 1, 2**16) - 1)


def local_place(group: ProcessGroup) -> tuple[int, int]:
    """A worker's rank among those on its own host, and how many they are."""
    if not isinstance(group, GlooGroup):
        return group.rank, group.size
    return _number("LOCAL_RANK", 0, 2**16, "0"), _number("LOCAL_WORLD_SIZE", 1, 2**16, "1")


@contextmanager
def launched_group() -> Iterator[GlooGroup]:
    """Meet the other workers of the launch."""
    master, port = os.environ["MASTER_ADDR"], _number("MASTER_PORT", 1, 65535)
    with _lost_as(
        f"the workers could not meet through {master}:{port}. Another has stopped or was never "
        f"started, or the hosts reach each other only by an interface that {_INTERFACE} must name."
    ):
        launchers, rank, size = next(rendezvous("env://", timeout=MEETING_TIMEOUT))
        store, address = PrefixStore("shkobba", launchers), _address_towards(master, port)
        meeting, addresses = (
            _host(store, size, address) if rank == 0 else _attend(store, rank, address)
        )
        # Stock Debian gives the host's own name as 127.0.1.1, which no other host can reach.
        remote = [each for each in addresses if not ip_address(each).is_loopback]
        if remote and address not in remote:
            address = _address_towards(remote[0], port)
        _start_gloo(address, store=PrefixStore(meeting, store), rank=rank, world_size=size)
    try:
        yield GlooGroup(rank, size, store)
    finally:
        dist.destroy_process_group()


def _host(store: Store, size: int, address: str) -> tuple[str, list[str]]:
    """Give the followers a new name for this meeting, and every worker's address.

    After a restart the store still holds what dead workers wrote, and the launchers may disagree on
    the number of restarts. So each follower shows a new ticket, and counts once it has taken the
    answer to that ticket.
    """
    meeting, ranks = uuid4().hex, range(1, size)
    deadline = time.monotonic() + MEETING_TIMEOUT.total_seconds()
    while True:
        shown = [json.loads(store.get(f"ticket/{rank}")) for rank in ranks]
        addresses = [address, *(theirs for _, theirs in shown)]
        for ticket, _ in shown:
            store.set(f"answer/{ticket}", json.dumps([meeting, addresses]))
        if store.add(f"{meeting}/present", 0) >= len(ranks):
            return meeting, addresses
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


def _attend(store: Store, rank: int, address: str) -> tuple[str, list[str]]:
    ticket = uuid4().hex
    store.set(f"ticket/{rank}", json.dumps([ticket, address]))
    meeting, addresses = json.loads(store.get(f"answer/{ticket}"))
    store.add(f"{meeting}/present", 1)
    return meeting, addresses


def _address_towards(host: str, port: int) -> str:
    """This host's address on the route to another. Connecting a UDP socket sends nothing."""
    with attempt(f"find a route to {host}"):
        family, kind, _, _, target = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
        with socket.socket(family, kind) as probe:
            probe.connect(target)
            return probe.getsockname()[0]


def _start_gloo(address: str, **meeting: Any) -> None:
    """Join the process group by the interface that has this address, unless the user names one."""
    with ExitStack() as stack:
        interfaces = [
            name
            for name, entries in psutil.net_if_addrs().items()
            if any(entry.address == address for entry in entries)
        ]
        if interfaces and not os.environ.get(_INTERFACE):
            # It is a list with commas, which torch ignores if it is only one character long.
            os.environ[_INTERFACE] = interfaces[0].ljust(2, ",")
            stack.callback(os.environ.pop, _INTERFACE)
        # Gloo's threads inherit this policy, and then don't take the core from a running thread
        # when they wake. With every core busy, an exchange would otherwise last a time slice.
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            with suppress(OSError):  # Some sandboxes forbid it, which costs only speed.
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        dist.init_process_group("gloo", timeout=_CONNECT_TIMEOUT, **meeting)
    assert dist.group.WORLD is not None
    dist.group.WORLD.set_timeout(TIMEOUT)


def _number(name: str, least: int, most: int, default: str = "") -> int:
    value = parse_count(os.environ.get(name) or default)
    return whole_number(value, f"the environment variable {name}", least, most)


@contextmanager
def _lost_as(message: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, TimeoutError) as error:
        raise WorkerLostError(message) from error
