"""Train sb3-contrib's MaskablePPO against `greedy`: python maskable_ppo.py [STEPS]"""

import sys

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from shkobba_agents import load_agent

env = gymnasium.make("shkobba_env:Shkobba-v0", episode="round", opponent=load_agent("greedy"))
model = MaskablePPO("MlpPolicy", env, seed=0).learn(int(sys.argv[1]) if sys.argv[1:] else 100_000)
margin, _ = evaluate_policy(model, Monitor(env), n_eval_episodes=100)
print(f"{margin:+.2f} points a round against greedy")
