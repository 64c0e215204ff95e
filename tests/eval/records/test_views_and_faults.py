"""One set of records for both who replay them: Python, and an export's `viewOf`."""

import json
import random
import re
from copy import deepcopy
from functools import cache

import pytest
import quickjs
from javascript.running import linked_script

from shkobba_env import Game, Move, Rules
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import CARD_TEXTS
from shkobba_env.formats.validation import NotToMoveError
from shkobba_env.rules import changed_options
from shkobba_eval import Tournament
from shkobba_eval.records.replay import replay_record

ROUND = {
    "cut": {"card": "5d", "choice": "keep"},
    "table": ["3s", "4h", "9c", "10c"],
    "deals": [[["5d", "7d", "2c"], ["9h", "10h", "1s"]]],
    "moves": ["7d:3s+4h", "9h:9c", "2c", "10h:10c"],
}


def game(round_=None, **fields):
    return {"version": 1, "rounds": [ROUND | (round_ or {})]} | fields


def in_python(record):
    try:
        return replay_record(record).view()
    except ShkobbaError as error:
        code = "not_to_move" if isinstance(error, NotToMoveError) else "bad_view"
        return {"error": str(error), "code": code}


@pytest.fixture(scope="module")
def in_javascript():
    engine = quickjs.Context()
    engine.eval(linked_script("game/replay.mjs"))
    ask = engine.eval("""(text) => {
        try { return JSON.stringify(Linked.viewOf(JSON.parse(text))); }
        catch (error) { return JSON.stringify({ error: error.message, code: error.code }); }
    }""")
    return lambda record: json.loads(ask(json.dumps(record)))


@pytest.fixture(scope="module")
def view_of(in_javascript):
    """The view or the error, which must be the same in both languages."""

    def both(record):
        answer = in_python(record)
        assert in_javascript(record) == answer
        return answer

    return both


@cache
def _matches(rules, matches):
    lines = []
    tournament = Tournament(["greedy", "random"], matches=matches, rules=rules)
    tournament.play(workers=1, on_records=lines.append)
    return "".join(lines).splitlines()


def matches(count=2, **rules):
    return [json.loads(line) for line in _matches(Rules(**rules), count)]


def so_far(record, round_, moves, seat=None):
    """A record as it stood after some moves of a round; for one seat, with only its own hands."""
    record = deepcopy(record) | {"winner": None}
    del record["rounds"][round_ + 1 :]
    last = record["rounds"][-1]
    last["deals"] = last["deals"][: moves // (3 * record["rules"]["players"]) + 1]
    last |= {"moves": last["moves"][:moves], "points": None}
    for hands in (hands for each in record["rounds"] for hands in each["deals"]):
        hands[:] = [hand if seat in (None, holder) else None for holder, hand in enumerate(hands)]
    return record


@pytest.mark.parametrize(
    "rules",
    [Rules(target=5), Rules(4, target=5, cut_shown=False), Rules(target=5, cut=False, win_by=2)],
    ids=lambda rules: str(changed_options(rules)),
)
def test_the_view_needs_no_hand_but_that_of_the_seat_to_move(rules, view_of):
    record = matches(**rules.to_dict())[0]
    turns = [turn for turn in replay_record(record).turns() if turn.round < 2]
    assert len(turns) > 60
    for turn in turns:
        if turn.view["deck_size"] == 40:
            asked = so_far(record, turn.round, 0)
            asked["rounds"][-1] = {"cut": {"card": turn.view["cut"]["card"]}}
        else:
            asked = so_far(record, turn.round, len(turn.view["moves"]), turn.seat)
        assert view_of(asked) == turn.view


def test_a_hidden_cut_card_may_be_left_out(view_of):
    hidden = {"cut": {"choice": "keep"}, "deals": [[None, ["9h", "10h", "1s"]]], "moves": ["2c"]}
    view = view_of(game(hidden, rules={"cut_shown": False}))
    assert (view["cut"], view["hand"]) == ({"card": None, "choice": "keep"}, ["1s", "9h", "10h"])


def test_cards_and_numbers_may_be_written_as_people_do(view_of):
    typed = {"table": ["3♠", "4H", "Qc", " Kc"], "moves": ["7D: 4h + 3s", "Qh:9c", "2c", "Kh:Kc"]}
    assert view_of(game(typed, starter="0", players=[7, "Hédi"], app=1)) == view_of(game())
    assert Game.from_view(view_of(game())).legal_moves() == [Move.parse("5d")]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (game(version=2), '"version" is 2'),
        ({"rounds": []}, '"version" is missing'),
        ({"version": 1}, '"rounds" is missing'),
        (game(rounds=[]), '"rounds": it should have at least 1 item'),
        (game(players=["Ali"]), '"players" has 1 names'),
        (game(starter=2), '"starter" must be a seat from 0 to 1'),
        (game(winner=0), 'nobody has won yet at 0 to 0, since "target" is 11'),
        (
            game(starting_scores=[11, 0]),
            'won a match to 11. The record would fit with {"target": 21}',
        ),
        (game(rules={"cut": False}), 'round 1: the rule "cut" is false'),
        (game({"cut": None}), '"cut" is missing. The record would fit with {"cut": false} in'),
        (game({"cut": {"choice": "keep"}}), 'would fit with {"cut_shown": false}'),
        (game({"cut": {"card": "5d"}}), 'round 1: "cut": "choice" is missing'),
        (game({"cut": {"card": "5d", "choice": "throw"}}), "is not on the table"),
        (
            game({"cut": {"card": "9h", "choice": "keep"}}),
            "kept at the cut, but not dealt to seat 0",
        ),
        (game({"moves": None}), 'round 1: "moves" is missing'),
        (game({"table": ["3s"]}), '"table" has 1 cards, not 4'),
        (game({"table": ["3s", "4h", "9c", "7d"]}), "7d is dealt twice"),
        (game({"deals": []}), '"deals" is empty'),
        (game({"deals": [[None] * 4]}), "deal 1 has 4 hands, but 2 play"),
        (game({"deals": [[["5d"], []], [[], []]]}), "Only the last deal may leave"),
        (game({"deals": ROUND["deals"] * 7}), "more than the deck holds"),
        (game({"deals": [[None, ["9h", "10h", "1s"]]], "moves": []}), "seat 0 is to move, but"),
        (game({"deals": [[["5d", "7d", "2c"], None]], "moves": ["2c", "7d"]}), "move 2: 7d is not"),
        (game({"deals": [[["5d", "7d", "2c"], []]], "moves": ["2c", "1h"]}), '"deals" may leave'),
        (game({"moves": [*ROUND["moves"], "5d", "1s"]}), "its whole hand of deal 2"),
        (game({"moves": [*ROUND["moves"], "5d", "1s", "6c"]}), "move 7: its deal is not among"),
        (game(rounds=[ROUND, ROUND]), "round 2: the round before it is not finished"),
        (game({"moves": ["2c", "keep"]}), "move 2: keep cannot be played"),
        (game({"moves": ["7d"]}), "move 1: 7d cannot stay on the table"),
        (game({"moves": ["7d:3s+4c"]}), "4c is not on the table"),
        (game({"moves": ["7d:3s"]}), "that makes 3, not 7"),
        (game({"table": ["3s", "4h", "7c", "8c"]}), "7c is on the table, and an equal card comes"),
        (game({"moves": ["2c", "2c"]}), "round 1: move 2: 2c is not in the hand of seat 1"),
        (game({"points": [1, 0]}), "its moves stop before its end"),
        (game({"moves": ["2c", "Jh:9c"]}), 'would fit with {"queen_is_eight": true}'),
    ],
)
def test_a_faulty_record_is_refused_with_the_place_and_the_reason(record, message, view_of):
    assert message in view_of(record)["error"]


@pytest.mark.parametrize(
    ("record", "beginning"),
    [
        ([game()], "this is a list. "),
        ("7d", "expected a"),
        (game(rules=[]), '"rules": expected a'),
        (game(rules={"player": 4}), '"rules": unknown rule "player"'),
        (game(starting_scores=[1, -1]), '"starting_scores": '),
        (game({"cut": {"card": "5d", "choice": "kept"}}), 'round 1: "cut": "choice": '),
        (game({"moves": ["2c", "2x"]}), "round 1: move 2: "),
        (game({"table": ["3s", "4h", "9c", "11c"]}), 'round 1: "table": '),
        (game({"deals": [[["5d", "7d", "2c", "3c"], None]]}), 'round 1: "deals": '),
        (game(rounds=[ROUND, 7]), "round 2: expected a"),
    ],
)
def test_a_value_of_the_wrong_kind_is_refused_at_the_same_place(record, beginning, in_javascript):
    for answer in (in_python(record), in_javascript(record)):
        assert answer["error"].startswith(beginning)


def test_there_is_no_view_after_a_round_or_a_match(view_of):
    record = matches()[0]
    over, between = view_of(record), view_of(so_far(record, 0, 36))
    assert over["code"] == between["code"] == "not_to_move"
    assert f"side {record['winner']} has won the match by" in over["error"]
    assert "round 1 is over" in between["error"]


def test_points_for_the_wrong_sides_are_found(view_of):
    record = matches()[0]
    round_ = next(each for each in record["rounds"] if len(set(each["points"])) == 2)
    round_["points"].reverse()
    assert "Side 0, which has seat 0, comes first." in view_of(record)["error"]


@pytest.mark.parametrize(
    "rules",
    [
        {"last_card_shkobba": False},
        {"ten_diamonds_wins": False},
        {"win_by": 2},
        {"target": 21},
        {"players": 4},
        {"cut": False, "last_card_shkobba": False, "target": 21},
    ],
    ids=str,
)
def test_the_error_names_the_rules_that_the_app_plays_by(rules, view_of):
    """The app's records name no rules, so the first that they matter in is refused."""
    named = json.dumps(rules, sort_keys=True)
    records = (record | {"rules": None} for record in matches(120, **rules))
    faulty = next(each for each in records if named in in_python(each)["error"])
    assert view_of(faulty)["code"] == "bad_view"
    assert view_of(faulty | {"rules": rules})["code"] == "not_to_move"


def test_records_with_one_card_changed_get_the_same_answer(view_of):
    chance, refused = random.Random(0), 0
    for record in matches(target=3) * 40:
        text = json.dumps(so_far(record, 0, chance.randrange(36)))
        place = chance.choice(list(re.finditer(r'(?<=")\d+[dhsc](?=")', text)))
        changed = text[: place.start()] + chance.choice(CARD_TEXTS) + text[place.end() :]
        refused += "error" in view_of(json.loads(changed))
    assert refused > 30
