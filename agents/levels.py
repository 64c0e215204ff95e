"""The four levels: the shipped networks, each with its settings."""

from functools import partial
from pathlib import Path

from shkobba_agents.paths import SHIPPED
from shkobba_agents.stored import stored_agent
from shkobba_env.errors import ShkobbaError

easy = partial(stored_agent, SHIPPED, forgets=0.4, slack=0.37)
medium = partial(stored_agent, SHIPPED, forgets=0.1, slack=0.1)
hard = partial(stored_agent, SHIPPED, solver=True)
expert = partial(hard, search="rollouts", anchor=0.01)

LEVELS = {"easy": easy, "medium": medium, "hard": hard, "expert": expert}


def weights_named(name: str) -> Path:
    """Where the weights are, for a level's name, a run folder or a weights file."""
    if name.lower() in LEVELS:
        return SHIPPED
    path = Path(name).expanduser()
    if not path.exists():
        raise ShkobbaError(f'"{name}" is neither a level nor an existing run folder or file.')
    return path
