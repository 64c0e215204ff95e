"""Our agents as OpenSpiel's policies. `shkobba_agents.openspiel_agent` is the way back."""

from typing import Any

from open_spiel.python.policy import Policy

from shkobba_env.encoding.actions import action_of
from shkobba_env.envs.opponents import agents_package
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.legality import exact_moves
from shkobba_env.formats.positions import view_of
from shkobba_env.openspiel.endgame import EndgameGame
from shkobba_env.openspiel.game import PythonGame


class AgentPolicy(Policy):  # type: ignore[misc]
    def __init__(self, game: Any, agent: Any) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent = agent

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        if (seat := state.current_player()) < 0 or player_id not in (None, seat):
            return {}
        actions = dict.fromkeys(map(action_of, exact_moves(state.record["state"])))
        if len(actions) == 1:
            return dict.fromkeys(actions, 1.0)
        chances = self._agent.chances(view_of(state.record, seat)).astype(float)
        return dict(sorted(zip(actions, (chances / chances.sum()).tolist(), strict=True)))


def as_policy(agent: Any, game: Any) -> AgentPolicy:
    """An agent as a policy for either of our games, with the chances of its moves.

    In the endgame it is the strategy that `exploit` measures, averaged over the plain suits.
    """
    if not isinstance(game, PythonGame):
        raise ShkobbaError(f"an agent plays python_shkobba or python_shkobba_endgame, not {game}.")
    agents = agents_package()
    agent = agents.load_agent(agent)
    if isinstance(game, EndgameGame):
        agent = agents.tabulated(agent, game.episode.opening)
    return AgentPolicy(game, agent)
