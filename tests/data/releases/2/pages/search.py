import numpy as np

from shkobba_env import BatchEnv, Game, action_name, action_of

game = Game(seed=0)
game.play("keep")
game.play(game.legal_moves()[0])
view = game.view(game.turn)

actions = sorted({action_of(move) for move in view["legal"]})
worlds = BatchEnv.from_views([view], worlds=256, seed=0)
batch = worlds.copy(np.tile(np.arange(256), len(actions)))  # every world, once for each action
batch.step(np.repeat(actions, 256))
margins = batch.play_out("greedy")[:, view["seat"] % 2].reshape(len(actions), 256)
for action, margin in zip(actions, margins.mean(axis=1)):
    print(f"{action_name(action):10} {margin:+.2f}")

batch = worlds.copy()
first = batch.step(batch.current().random_actions(np.random.default_rng(0)))
batch.step(first.random_actions(np.random.default_rng(1)))
margins = np.where(first.done[:, None], first.reward, batch.play_out())

from shkobba_agents import load_agent, rate_moves, weigh_worlds

hard = load_agent("hard", seed=0)
weights = weigh_worlds(hard, worlds)  # (games,)
batch = worlds.copy(np.tile(np.arange(256), len(actions)))
batch.step(np.repeat(actions, 256))
margins = batch.play_out()[:, view["seat"] % 2].reshape(len(actions), 256)
print(action_name(actions[np.average(margins, axis=1, weights=weights).argmax()]))

for each in rate_moves(hard, view):
    print(f"{each.move.pretty():20} {each.probability:4.0%} {each.value:+.2f}", *each.reasons)

candidates, probabilities, values = hard.assess(worlds.views())
leaf_values = np.add.reduceat(probabilities * values, candidates.starts[:-1])  # (games,)
