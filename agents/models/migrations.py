"""Reading the headers of weights files that earlier releases wrote."""

from typing import Any

_MOVED = {"shkobba_agents.layers": "shkobba_agents.models.layers"}
"""Our modules that stored weights and configs may name, and where they are now."""


def current_import_path(import_path: Any) -> Any:
    """The import path under today's names. Anything else is returned as it is."""
    module, _, name = str(import_path).rpartition(":")
    return f"{_MOVED[module]}:{name}" if module in _MOVED else import_path


def described_network(header: dict[str, Any]) -> dict[str, Any]:
    """The fields of the `NetworkSpec` that a header of any release describes."""
    network = header["network"] | {"features": header["versions"]["features"]}
    return network | {"body": current_import_path(network.get("body"))}
