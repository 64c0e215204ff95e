from shkobba_agents import load_agent
from shkobba_env import Game, Rules

game, agent = Game(Rules(players=2, target=11), seed=0), load_agent("hard", seed=0)
while game.winner is None:
    game.play(agent.choose(game.view(game.turn)))  # The view is all that an agent gets.
print(game.scores)
