import numpy as np

import shkobba_env
from shkobba_env import Rules

batch = shkobba_env.BatchEnv(1024, rules=Rules(), episode="round", seed=0)
generator = np.random.default_rng(0)
step = batch.reset()
for _ in range(37):  # the cut and 36 cards
    step = batch.step(step.random_actions(generator))
print(step.reward[step.done].mean(axis=0))

from shkobba_agents import load_agent

batch = shkobba_env.BatchEnv(64, seed=0, scores=(10, 9), starters="random")
batch.reset()
batch.step(load_agent("counter", seed=0).act(batch.views()))
print(batch.game(0).position()["table"])

batch = shkobba_env.BatchEnv(4096, seed=0, compact=True, threads=2)
step = batch.reset()
step = batch.step(step.random_actions(generator))

observations = step.observation * shkobba_env.OBSERVATION_SCALE  # exactly the usual floats
legal_in_game_7 = step.legal_actions[step.legal_starts[7] : step.legal_starts[8]]

masks = np.zeros((4096, shkobba_env.NUM_ACTIONS), dtype=bool)  # if a learner needs them after all
masks[np.repeat(np.arange(4096), np.diff(step.legal_starts)), step.legal_actions] = True

import pettingzoo

env = pettingzoo.make("aec", "shkobba/shkobba-v0")  # or shkobba_env.env()
env.reset(seed=0)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    env.step(None if terminated else env.action_space(agent).sample(observation["action_mask"]))
print(env.unwrapped.game.scores)

counter = load_agent("counter", seed=0)
env.reset(seed=0)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated:
        env.step(None)
    elif agent == "player_1":
        env.step(shkobba_env.action_of(counter.choose(env.unwrapped.game.view(1))))
    else:
        env.step(env.action_space(agent).sample(observation["action_mask"]))

import gymnasium

env = gymnasium.make("shkobba_env:Shkobba-v0", opponent="counter", seat="random")
observation, info = env.reset(seed=0)
terminated = False
while not terminated:
    action = env.action_space.sample(info["action_mask"])
    observation, reward, terminated, _, info = env.step(action)

vector = gymnasium.make_vec("shkobba_env:Shkobba-v0", 256, opponent="greedy")
observations, infos = vector.reset(seed=0)
actions = shkobba_env.random_actions(infos["action_mask"], generator)
observations, rewards, terminated, truncated, infos = vector.step(actions)
observations, infos = vector.reset(options={"reset_mask": np.arange(256) < 8})

names = [shkobba_env.action_name(action) for action in range(shkobba_env.NUM_ACTIONS)]
assert names[19] == "10x" and names[1094] == "keep"
assert names[shkobba_env.action_of("7d:3s+4h")] == "7d:3x+4x"

observation, info = env.reset(seed=0)
assert observation.shape == (shkobba_env.OBSERVATION_SIZE,) == (385,)
print(np.flatnonzero(observation[shkobba_env.OBSERVATION_SLICES["unseen"]]))

views = batch.views()
hands = views["state"]["hands"][np.arange(len(views)), views["seat"]]
assert np.bitwise_count(hands).tolist() == [3] * len(views)
