import numpy as np

from shkobba_agents import Agent, load_agent
from shkobba_env import observe
from shkobba_eval import duel


class Spender(Agent):
    """Plays the legal action with the highest number: a capture with its highest card."""

    def act(self, views):
        _, masks = observe(views)
        return masks.shape[1] - 1 - np.argmax(masks[:, ::-1], axis=1)


print(duel(Spender(), load_agent("random"), rounds=1000).margin)
