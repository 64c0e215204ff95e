import numpy as np

import shkobba_env
from shkobba_env import BatchEnv, Game, Rules

batch = BatchEnv(1024, rules=Rules(), episode="round", seed=0)
generator = np.random.default_rng(0)
step = batch.reset()
for _ in range(37):  # the cut and 36 cards
    step = batch.step(step.random_actions(generator))
print(step.reward[step.done].mean(axis=0))

batch = BatchEnv(4096, seed=0, compact=True, threads=2)
step = batch.reset()  # Its observations are uint8, and it lists the legal actions in rising order.
observations = step.observation * shkobba_env.OBSERVATION_SCALE  # exactly the usual floats
legal_in_game_7 = step.legal_actions[step.legal_starts[7] : step.legal_starts[8]]

import pettingzoo

from shkobba_agents import load_agent

counter = load_agent("counter", seed=0)
env = pettingzoo.make("aec", "shkobba/shkobba-v0")  # Importing shkobba_env registers this id.
env.reset(seed=0)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated:
        env.step(None)
    elif agent == "player_1":  # One of our agents plays this seat.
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

view = Game(Rules(cut=False), seed=0).view(0)
actions = sorted({shkobba_env.action_of(move) for move in view["legal"]})
worlds = BatchEnv.from_views([view], worlds=256, seed=0)
batch = worlds.copy(np.tile(np.arange(256), len(actions)))  # every world, once for each action
batch.step(np.repeat(actions, 256))
margins = batch.play_out("greedy")[:, view["seat"] % 2].reshape(len(actions), 256)
print(shkobba_env.action_name(actions[margins.mean(axis=1).argmax()]))

from shkobba_agents import weigh_worlds

hard = load_agent("hard", seed=0)
weighted_margins = np.average(margins, axis=1, weights=weigh_worlds(hard, worlds))

candidates, probabilities, values = hard.assess(worlds.views())  # one row for each legal action
leaf_values = np.add.reduceat(probabilities * values, candidates.starts[:-1])  # (games,)

import pyspiel

from shkobba_env.openspiel import state_from_view  # Importing this registers the game.

state = pyspiel.load_game("python_shkobba", {"players": 2}).new_initial_state()
while not state.is_terminal():
    state.apply_action(generator.choice(state.legal_actions()))
print(state.returns(), state_from_view(view, seed=0).legal_actions())
