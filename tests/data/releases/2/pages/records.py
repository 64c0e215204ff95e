from collections import Counter

from shkobba_agents import load_agent
from shkobba_eval import Tournament, read_records

with open("games.jsonl", "w") as file:  # As `shkobba eval --record` does.
    Tournament(["greedy", "random"], rounds=10).play(workers=1, on_records=file.write)

greedy, turns, agreed = load_agent("greedy"), Counter(), Counter()
for game in read_records("games.jsonl"):
    for turn in game.turns():
        if turn.view is not None:
            turns[turn.player] += 1
            agreed[turn.player] += greedy.choose(turn.view) == turn.move
print({player: agreed[player] / turns[player] for player in turns})
