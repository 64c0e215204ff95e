"""Improving agents: PPO, search training, imitation and best responses.

Each name is imported on first use, so that reading configs and runs needs no torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shkobba_train.config.reading import load_config
    from shkobba_train.config.schema import Config
    from shkobba_train.method import Method
    from shkobba_train.run import Run, train
    from shkobba_train.selfplay import Rounds

_HOMES = {
    "Config": "config.schema",
    "Method": "method",
    "Rounds": "selfplay",
    "Run": "run",
    "load_config": "config.reading",
    "train": "run",
}

__all__ = ["Config", "Method", "Rounds", "Run", "load_config", "train"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
