"""`play.position`: the fifth deal from one position, which is small enough to be solved.

Each episode deals the twelve unseen cards anew, and is paid the exact value of the last deal.
"""

from pathlib import Path
from typing import Any

from shkobba_agents.agent import Agent
from shkobba_agents.endgame.fifth_deal import FifthDeal, read_opening
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import read_json
from shkobba_env.rules import Rules
from shkobba_train.config.reading import CONFIG_FILE, load_config, position_file
from shkobba_train.config.schema import Config

EQUILIBRIUM = "equilibrium"


def position_of(config: Config) -> dict[str, Any] | None:
    """The position that the config's episodes start from, if it names one."""
    if not (name := config.play.position):
        return None
    try:
        read_opening(position := read_json(position_file(name)))
    except ShkobbaError as error:
        raise ShkobbaError(f'"play.position": {error}') from None
    if config.rules.build() not in (Rules(), Rules.from_dict(position.get("rules", {}))):
        raise ShkobbaError('"play.position" has its own rules. Leave "rules" out, or edit those.')
    return position


def position_of_run(folder: Path) -> dict[str, Any] | None:
    """The same for a path that may be a run's folder."""
    return (
        position_of(load_config(folder / CONFIG_FILE)) if (folder / CONFIG_FILE).is_file() else None
    )


def exact_figures(deal: FifthDeal, agent: Agent) -> dict[str, float]:
    """An agent's exploitability and its margin over the equilibrium, by TensorBoard tag."""
    margin = -deal.loss(strategy := deal.strategy_of(agent))
    figures = {f"{tag}/{EQUILIBRIUM}": margin for tag in ("margin", "margin_low", "margin_high")}
    return figures | {"exploitability": deal.exploitability(strategy)}
