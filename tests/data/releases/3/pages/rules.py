from shkobba_env import Game, Rules

game = Game(Rules(players=4, target=21), seed=0)
game.play("keep")  # a Move, or its text
while game.winner is None:
    game.play(game.legal_moves()[0])

print(game.winner, game.scores, game.rounds[-1].points)
