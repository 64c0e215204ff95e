import torch

from shkobba_agents import load_agent, policy_agent
from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE
from shkobba_eval import duel

module = torch.nn.Linear(OBSERVATION_SIZE, NUM_ACTIONS)  # yours, once it is trained
agent = policy_agent(module, solver=True)
print(duel(agent, load_agent("random", seed=0), rounds=100, seed=0))

from shkobba_agents import export_agent

export_agent(agent, "bot")  # or a spec, such as "ppo.onnx" or "runs/quickstart"

import shkobba_env
from shkobba_env import action_of

hard, env = load_agent("hard", seed=0), shkobba_env.env(episode="round")
env.reset(seed=0)
for player in env.agent_iter():
    observation, reward, terminated, _, _ = env.last()
    game = env.unwrapped.game
    if terminated:
        print(player, reward)
        action = None
    elif player == "player_0":
        action = action_of(hard.choose(game.view(game.turn)))
    else:
        action = env.action_space(player).sample(observation["action_mask"])
    env.step(action)

from shkobba_agents import rate_moves

for each in rate_moves(hard, shkobba_env.Game(seed=0).view(0)):
    print(each.move, f"{each.probability:.0%}", f"{each.value:+.2f}")
