"""Bringing what earlier releases stored up to date.

Only `resume.json` needs it. Game records and `results.json` hold agents' names, which are never
loaded.
"""

from typing import Any

from shkobba_agents.migrations import as_in_release_2, current_spec


def current_resume(data: dict[str, Any]) -> dict[str, Any]:
    """The data of a `resume.json`, in the current version. Entrants keep their names."""
    if data["version"] == 1:
        data |= {"record": None, "remove_luck": False}
        for name, setups in data["setups"].items():
            before = [setup["spec"] for setup in setups]
            after = [as_in_release_2(current_spec(spec)) for spec in before]
            for setup, old, new in zip(setups, before, after, strict=True):
                if new != old:
                    items = new.rpartition(":")[2].split(",")
                    setup.update(spec=new, settings=dict(item.split("=", 1) for item in items))
            if after != before:
                label = f"{name}=" if data["agents"][name] != name else ""
                data["agents"][name] = label + " + ".join(after)
    return data
