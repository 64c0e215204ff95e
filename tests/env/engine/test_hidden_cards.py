"""Nothing that a seat is given depends on the cards that it can't see."""

import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from random_play import EVERY_OPTION, played, reshuffled, rules_id

import shkobba_env
from shkobba_env import Game
from shkobba_env.formats.positions import view_of
from shkobba_env.render.text import table_text


def all_that_is_given(position, seat):
    game = Game.from_position(position)
    aec = shkobba_env.env(game.rules)
    aec.reset(options={"position": position})
    given = {
        "view": game.view(seat),
        "record": np.frombuffer(view_of(game.records[0], seat).tobytes(), np.uint8),
        "text": table_text(game.view(seat)),
        "pettingzoo": (aec.observe(f"player_{seat}"), aec.infos[f"player_{seat}"]),
    }
    if seat == game.turn:
        single = gymnasium.make("Shkobba-v0", rules=game.rules, seat=seat)
        given["gymnasium"] = single.reset(options={"position": position}), single.action_masks()
    return given


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=rules_id)
def test_reshuffling_the_unseen_cards_changes_nothing_for_a_seat(rules):
    chance = random.Random(0)
    for moves in (0, 1, 2, 4, 9, 26):
        position = played(moves, rules, seed=moves).position()
        for seat in range(rules.players):
            other = reshuffled(position, seat, chance)
            assert other != position
            assert data_equivalence(
                all_that_is_given(position, seat), all_that_is_given(other, seat), exact=True
            )


@pytest.mark.parametrize(
    ("shown", "choice", "seen_by"),
    [
        (True, None, [0, 1, 2, 3]),
        (True, "keep", [0, 1, 2, 3]),
        (False, None, [0]),
        (False, "keep", [0]),
        (False, "throw", [0, 1, 2, 3]),
    ],
)
def test_who_sees_the_cut_card(shown, choice, seen_by):
    game = Game(shkobba_env.Rules(players=4, cut_shown=shown), seed=0)
    if choice:
        game.play(choice)
    assert [seat for seat in range(4) if game.view(seat)["cut"]["card"]] == seen_by
