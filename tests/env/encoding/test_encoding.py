"""Actions, observations, and the room that is kept for legal moves."""

import hashlib
from collections import Counter
from copy import copy

import numpy as np
import pytest
from hypothesis import given
from plain_rules import CARDS, value
from positions_by_hand import game_with
from random_play import games

from shkobba_env import (
    ENCODING_VERSION,
    NUM_ACTIONS,
    OBSERVATION_SIZE,
    OBSERVATION_SLICES,
    BatchEnv,
    Game,
    IllegalMoveError,
    Move,
    Rules,
    action_name,
)
from shkobba_env.encoding.actions import action_of, move_for
from shkobba_env.encoding.observations import observe
from shkobba_env.engine.moves import MAX_LEGAL_ACTIONS, MAX_LEGAL_MOVES
from shkobba_env.formats.positions import view_of

NAMES = [action_name(action) for action in range(NUM_ACTIONS)]


def groups(total, cards):
    """Every set of these cards, which are in order, whose values add up to the total."""
    if total == 0:
        yield []
    for index, card in enumerate(cards):
        if value(card) > total:
            break
        for rest in groups(total - value(card), cards[index + 1 :]):
            yield [card, *rest]


@pytest.fixture(scope="module")
def captures():
    """For each card, every capture that some table allows."""
    return {
        card: [f"{card}:{'+'.join(g)}" for g in groups(value(card), CARDS) if card not in g]
        for card in CARDS
    }


def blurred(move):
    return move.translate(str.maketrans("hsc", "xxx"))


def seen_by(game, seat):
    observation = observe(view_of(game.records[0], seat))[0][0]
    return {name: observation[part] for name, part in OBSERVATION_SLICES.items()}


def marked(part):
    return " ".join(CARDS[index] for index in np.flatnonzero(part))


def test_every_exact_move_has_the_action_of_its_name(captures):
    moves = CARDS + [move for each in captures.values() for move in each]
    assert len(moves) == 16_200
    assert [NAMES[action_of(Move.parse(move).code)] for move in moves] == list(map(blurred, moves))
    assert set(NAMES) == {*map(blurred, moves), "keep", "throw"}
    assert len(set(NAMES)) == NUM_ACTIONS == 1096


def test_no_hand_can_have_more_moves_or_actions_than_there_is_room_for(captures):
    """A card has at most all its captures, and cards that score alike share their actions."""
    moves = sorted(len(each) for each in captures.values())
    actions = Counter(name.split(":")[0] for name in NAMES if ":" in name)
    assert sum(moves[-3:]) <= MAX_LEGAL_MOVES
    assert sum(count for _, count in actions.most_common(3)) <= MAX_LEGAL_ACTIONS


def test_the_most_crowded_table_has_all_its_moves_listed():
    table = CARDS[:32]
    game = game_with("9h 10d 10h", " ".join(table), others="9d 9s 9c", deck_size=0)
    wanted = [
        f"{card}:{'+'.join(group)}"
        for card in ("9h", "10d", "10h")
        for group in groups(value(card), table)
    ]
    assert sorted(map(str, game.legal_moves())) == sorted(wanted)
    mask = observe(view_of(game.records[0], 0))[1][0]
    assert {NAMES[action] for action in np.flatnonzero(mask)} == set(map(blurred, wanted))
    assert mask.sum() > 450


@given(games())
def test_a_legal_action_survives_its_move(game):
    legal = game.legal_moves()
    actions = np.flatnonzero(observe(view_of(game.records[0], game.turn))[1][0]).tolist()
    assert {action_of(move.code) for move in legal} == set(actions)
    for action in actions:
        move = Move(move_for(game.records[0]["state"], action))
        assert move in legal
        assert action_of(move.code) == action


@pytest.mark.parametrize("at_cut", [True, False])
def test_every_illegal_action_has_a_reason_and_changes_nothing(at_cut):
    game = Game(seed=0) if at_cut else game_with("2h 7d 10h", "3s 4h 7c")
    legal = {action_of(move.code) for move in game.legal_moves()}
    before = game.records.tobytes()
    for action in {*range(-2, NUM_ACTIONS + 2), 2**16, 2**63, 10**30} - legal:
        with pytest.raises(IllegalMoveError, match=rf"action {action}\b.*: \w"):
            game.play_action(action)
    assert game.records.tobytes() == before


@pytest.mark.parametrize(("shown", "card"), [(True, "5c"), (False, "5h")])
def test_of_two_cards_that_fit_an_action_a_shown_cut_card_goes_first(shown, card):
    cut = {"card": "5c", "choice": "keep"}
    game = game_with("5h 5c 9d", "10h", cut=cut, rules=Rules(cut_shown=shown))
    game.play_action(NAMES.index("5x"))
    assert game.position()["moves"] == [card]


def test_the_slices_tile_the_observation():
    places = [range(OBSERVATION_SIZE)[part] for part in OBSERVATION_SLICES.values()]
    assert [place for part in places for place in part] == list(range(OBSERVATION_SIZE))


def test_an_observation_is_relative_to_its_seat():
    game = game_with(
        "2h 7d 10h",
        "3s 4h 8c 9c",
        others="1c 5d 6s",
        cut={"card": "10h", "choice": "keep"},
        scores=(3, 8),
    )
    game.play("7d:3s+4h")
    seen = seen_by(game, 1)
    assert marked(seen["hand"]) == "1c 5d 6s"
    assert marked(seen["table"]) == "8c 9c"
    assert (marked(seen["own_pile"]), marked(seen["other_pile"])) == ("", "3s 4h 7d")
    assert marked(seen["cut_card"]) == "10h"
    assert set(marked(seen["unseen"]).split()) == {"2h", *game.position()["deck"]}
    assert np.flatnonzero(seen["played"]).tolist() == [7 - 1]
    assert (seen["hand_sizes"] * 3).tolist() == [3, 2, 0, 0]
    assert (seen["starter"].tolist(), seen["turn"].tolist()) == ([0, 1, 0, 0], [1, 0, 0, 0])
    assert (seen["deck_size"] * 40, seen["at_cut"]) == (30, 0)
    assert seen["last_capturer"].tolist() == [0, 1]
    assert ((seen["scores"] * 64).tolist(), seen["target"] * 64) == ([8, 3], 11)
    assert seen["rules"].tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("move", "laid_instead", "took_instead", "missed_prize"),
    [("10h", [2, 7, 9], [], [7, 9]), ("2c:2h", [], [7, 9], [7, 9]), ("7s:7d", [], [2, 9], [])],
)
def test_an_observation_holds_the_captures_that_were_passed_up(
    move, laid_instead, took_instead, missed_prize
):
    game = game_with("2c 7s 10h", "2h 7d")
    game.play(move)
    ways = seen_by(game, 1)["passed"].reshape(3, 3, 10)[0]
    values = [(np.flatnonzero(way) + 1).tolist() for way in ways]
    assert values == [laid_instead, took_instead, missed_prize]


def test_a_new_deal_clears_what_was_played_and_passed_up():
    game = game_with("2c 10h", "2h 7d", others="10s 8c")
    for _ in range(3):
        game.play(game.legal_moves()[-1])
    before = copy(game)
    game.play(game.legal_moves()[-1])
    for part in ("played", "passed"):
        assert seen_by(before, 1)[part].any()
        assert not seen_by(game, 1)[part].any()


@given(games())
def test_an_observation_runs_from_0_to_1_and_places_every_card_once(game):
    for seat in range(game.rules.players):
        seen = seen_by(game, seat)
        assert all(part.min() >= 0 and part.max() <= 1 for part in seen.values())
        known = np.maximum(seen["hand"], seen["cut_card"])
        places = sum(seen[name] for name in ("table", "own_pile", "other_pile", "unseen"))
        assert (known + places == 1).all()


@pytest.mark.parametrize(("scores", "seen"), [((10, 11), [10, 11]), ((30, 29), [11, 10])])
def test_past_the_target_both_scores_are_lowered_until_the_higher_is_at_it(scores, seen):
    game = game_with("2h", scores=scores, rules=Rules(win_by=2))
    assert (seen_by(game, 0)["scores"] * 64).tolist() == seen


def test_the_encoding_changes_only_with_its_version():
    digest = hashlib.sha256(" ".join(NAMES).encode())
    for players in (2, 4):
        batch = BatchEnv(4, Rules(players=players), "match", seed=0)
        step = batch.reset()
        for _ in range(80):
            step = batch.step(step.action_mask.argmax(axis=1))
            digest.update(step.observation.astype("<f4").tobytes() + step.action_mask.tobytes())
    assert (ENCODING_VERSION, digest.hexdigest()[:16]) == (0, "f530a98b2e589019")
