from shkobba_env import Game, Rules

game = Game(Rules(players=4, target=21), seed=0)
game.play("keep")  # a Move, or its text
while game.winner is None:
    game.play(game.legal_moves()[0])

print(game.winner, game.scores, game.rounds[-1].points)

from shkobba_agents import load_agent

view = {
    "seat": 0,
    "turn": 0,
    "starter": 0,
    "hand": ["2h", "7d", "K♣"],
    "table": ["3s", "4h", "8c", "9c"],
    "piles": [[], []],
    "last_capturer": None,
    "hand_sizes": [3, 3],
    "deck_size": 30,
    "scores": [0, 0],
    "shkobbas": [0, 0],
}
assert str(load_agent("greedy").choose(view)) == "7d:3s+4h"
