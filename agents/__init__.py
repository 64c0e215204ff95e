"""Choosing a move: heuristics, search and networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shkobba_agents.agent import Agent
from shkobba_agents.specs import load_agent

if TYPE_CHECKING:
    from shkobba_agents.export.bundle import export_agent
    from shkobba_agents.foreign import policy_agent
    from shkobba_agents.hints import rate_moves
    from shkobba_agents.search.weighing import weigh_worlds

__all__ = ["Agent", "export_agent", "load_agent", "policy_agent", "rate_moves", "weigh_worlds"]

_HOMES = {
    "export_agent": "export.bundle",
    "policy_agent": "foreign",
    "rate_moves": "hints",
    "weigh_worlds": "search.weighing",
}
"""These are imported when they are first used, so that playing a move pays for none of them."""

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
