import random

import pyspiel

import shkobba_env.openspiel  # registers the game

game = pyspiel.load_game("python_shkobba", {"players": 2})
state = game.new_initial_state()
while not state.is_terminal():
    state.apply_action(random.choice(state.legal_actions()))  # The chance nodes are uniform too.
print(state.returns())

from open_spiel.python import rl_environment
from open_spiel.python.algorithms import tabular_qlearner

env = rl_environment.Environment(game, observation_type=rl_environment.ObservationType.OBSERVATION)
learners = [tabular_qlearner.QLearner(seat, game.num_distinct_actions()) for seat in (0, 1)]
for _ in range(3):
    step = env.reset()
    while not step.last():
        step = env.step([learners[step.observations["current_player"]].step(step).action])
    for learner in learners:
        learner.step(step)

from shkobba_env import Game
from shkobba_env.openspiel import state_from_view

state = state_from_view(Game(seed=0).view(0), seed=0)
assert [state.action_to_string(action) for action in state.legal_actions()] == ["keep", "throw"]
