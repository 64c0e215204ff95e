from pathlib import Path

Path("my_models.py").write_text("""
from torch import nn
from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE

class Net(nn.Module):
    def __init__(self, width=256):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(OBSERVATION_SIZE, width), nn.ReLU())
        self.policy, self.value = nn.Linear(width, NUM_ACTIONS), nn.Linear(width, 1)

    def forward(self, observation):
        hidden = self.trunk(observation)
        return self.policy(hidden), self.value(hidden)[:, 0]
""")

from shkobba_agents import load_agent
from shkobba_train import load_config, train

mine = ["network.model=my_models.py:Net", "network.options.width=16"]
brief = ["steps=1000", "play.rounds=32", "evaluation.rounds=20", "evaluation.final_rounds=20"]
run = train(load_config("observations", mine + brief), "runs/mine")
agent = load_agent(f"{run.folder}:trust=true,solver=true")

import torch

from shkobba_agents import policy_agent
from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE
from shkobba_eval import duel

module = torch.nn.Linear(OBSERVATION_SIZE, NUM_ACTIONS)  # yours, once it is trained
agent = policy_agent(module, solver=True)
print(duel(agent, "random", rounds=100, seed=0))
