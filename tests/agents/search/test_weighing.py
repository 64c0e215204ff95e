import numpy as np
import pytest
from positions_by_hand import game_with
from random_play import EVERY_OPTION, rules_id

from shkobba_agents import load_agent
from shkobba_agents.search.weighing import weigh_worlds
from shkobba_env import BatchEnv, Game
from shkobba_env.formats.positions import view_to_dict


def test_greedy_would_not_have_passed_up_a_shkobba():
    game = game_with("10h 1s 2c", "3s 4h", others="5h 9s 9c", deck_size=18)
    game.play("10h")
    batch = BatchEnv.from_views([game.view(1)], worlds=300, seed=0)
    hands = [batch.game(row).position()["hands"][0] for row in range(300)]
    has_a_seven = np.array([any(card[0] == "7" for card in hand) for hand in hands])
    assert has_a_seven.sum() > 30
    assert not weigh_worlds(load_agent("greedy"), batch, surprise=0)[has_a_seven].any()
    weights = weigh_worlds(load_agent("hard"), batch)
    assert 0 < weights[has_a_seven].mean() < weights[~has_a_seven].mean() / 4


@pytest.mark.parametrize("rules", EVERY_OPTION[::3], ids=rules_id)
def test_the_true_world_explains_every_move_of_an_agent_that_plays_no_chance(rules):
    class ThroughPlainViews(type(load_agent("greedy"))):
        def act(self, views):
            return super().act([view_to_dict(view) for view in views])

    game, greedy, positions = Game(rules, seed=0), load_agent("greedy"), []
    while not game.rounds:
        positions.append(game.position())
        game.play(greedy.choose(game.view(game.turn)))
    batch = BatchEnv.from_positions(positions, seed=0)
    assert weigh_worlds(ThroughPlainViews(), batch, surprise=0).tolist() == [1] * len(positions)
    assert weigh_worlds(greedy, batch, surprise=1).min() < 0.2
