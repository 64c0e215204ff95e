"""What a player remembers of a real turn always fits it."""

import random

import pytest

from shkobba_agents.hints.remembered import Remembered
from shkobba_env import Game, Rules
from shkobba_env.formats.positions import view_to_dict


@pytest.mark.parametrize("players", [2, 4])
def test_the_sampled_views_agree_with_all_that_was_remembered(players):
    rules, chance = Rules(players=players, cut=False), random.Random(0)
    game = Game(rules, seed=0)
    while len(game.rounds) < 3:
        view = game.view(game.turn)
        ours_first = slice(None, None, -1 if game.turn % 2 else 1)
        piles = view["piles"][ours_first]
        facts = {
            "piles": tuple(pile[::2] for pile in piles),
            "pile_sizes": tuple(map(len, piles)),
            "scores": tuple(view["scores"][ours_first]),
            "shkobbas": tuple(view["shkobbas"][ours_first]),
            "deal": (36 - view["deck_size"]) // (3 * players),
            "order": (game.turn - view["starter"]) % players + 1,
        }
        known = {key: fact for key, fact in facts.items() if chance.random() < 0.5}
        remembered = Remembered(rules, view["hand"], view["table"], **known)
        for drawn in map(view_to_dict, remembered.sample_views(seed=0, size=3)):
            found = {
                "piles": tuple(
                    [card for card in some if card in pile]
                    for some, pile in zip(facts["piles"], drawn["piles"], strict=True)
                ),
                "pile_sizes": tuple(map(len, drawn["piles"])),
                "scores": tuple(drawn["scores"]),
                "shkobbas": tuple(drawn["shkobbas"]),
                "deal": (36 - drawn["deck_size"]) // (3 * players),
                "order": -drawn["starter"] % players + 1,
            }
            assert drawn["legal"] == view["legal"]
            assert {key: found[key] for key in known} == known
        game.play(chance.choice(view["legal"]))
