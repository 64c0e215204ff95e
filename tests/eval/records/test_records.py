import json
import re
from copy import deepcopy
from pathlib import Path

import pytest

from shkobba_agents import load_agent
from shkobba_env import Rules
from shkobba_env.errors import ShkobbaError
from shkobba_eval import Tournament
from shkobba_eval.records.grading import grade
from shkobba_eval.records.replay import replay_record

# The start of a game, with no more than an app must write.
GAME = {
    "version": 1,
    "rounds": [
        {
            "cut": {"card": "5d", "choice": "keep"},
            "table": ["3s", "4h", "9c", "10c"],
            "deals": [[["5d", "7d", "2c"], ["9h", "10h", "1s"]]],
            "moves": ["7d:3s+4h", "9h:9c", "2c", "10h:10c"],
        }
    ],
}


def changed(record=GAME, round_=None, **fields):
    record = deepcopy(record) | fields
    record["rounds"][0].update(round_ or {})
    return record


def recorded(*agents, **settings):
    lines = []
    Tournament(agents, **settings).play(workers=1, on_records=lines.append)
    return [json.loads(line) for line in "".join(lines).splitlines()]


@pytest.mark.parametrize(
    "rules",
    [Rules(), Rules(players=4), Rules(target=5, cut_shown=False, last_card_shkobba=False)],
    ids=str,
)
def test_a_recorded_match_plays_again_to_the_same_end(rules):
    for record in recorded("greedy", "random", matches=6, rules=rules):
        replay = replay_record(record)
        assert replay.rules == rules
        assert replay.winner == record["winner"] is not None
        for played, written in zip(replay.rounds, record["rounds"], strict=True):
            assert [str(step.move) for step in played.steps[1:]] == written["moves"]
            assert list(played.result.points) == written["points"]


def test_rounds_that_ten_diamonds_cut_short_play_again():
    records = recorded("greedy", "random", rounds=600)
    short = [each for each in records if len(each["rounds"][0]["moves"]) < 36]
    assert short
    for record in short:
        assert replay_record(record).rounds[0].result.ten_diamonds == record["winner"] is not None


def test_an_unfinished_game_needs_only_the_cards_dealt_so_far():
    replay = replay_record(GAME)
    assert [step.seat for step in replay.steps] == [0, 0, 1, 0, 1]
    assert (replay.rounds[0].result, replay.winner) == (None, None)


def test_an_app_may_begin_with_any_starter_and_score():
    swapped = {"deals": [GAME["rounds"][0]["deals"][0][::-1]]}
    replay = replay_record(changed(round_=swapped, starter=1, starting_scores=[9, 4], app="mine"))
    assert [step.seat for step in replay.steps] == [1, 1, 0, 1, 0]
    assert replay.rounds[0].scores == (9, 4)


def test_a_name_is_the_same_however_it_is_typed():
    assert replay_record(changed(players=[" H\u00e9di", "He\u0301di "])).players == ["Hédi"] * 2


def test_the_manuals_record_is_legal():
    manual = (Path(__file__).parents[3] / "docs" / "evaluation.md").read_text("utf-8")
    (example,) = re.findall(r'```json\n(\{\s*"version".*?)```', manual, re.DOTALL)
    assert len(replay_record(json.loads(example)).steps) == 5


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (changed(version=2), '"version" is 2'),
        ({"rounds": []}, '"version" is missing'),
        ([GAME], "this is a list"),
        ("7d", "expected a JSON object"),
        (changed(rules={"player": 4}), 'Did you mean "players"'),
        (changed(players=["Ali"]), '"players" has 1 names'),
        (changed(starter=2), '"starter" must be a seat from 0 to 1'),
        (changed(winner=0), "nobody has won yet"),
        (changed(starting_scores=[11, 0]), "round 1: "),
        (changed(rounds=GAME["rounds"] * 2), "round 2: the round before it is not finished"),
        (changed(round_={"moves": ["7d"]}), "round 1: move 1: 7d"),
        (changed(round_={"moves": ["2c", "2c"]}), "round 1: move 2: "),
        (changed(round_={"table": ["3s", "4h", "9c", "11c"]}), "\"rounds[0].table[3]\": '11c'"),
        (changed(round_={"table": ["3s", "4h", "9c", "7d"]}), "7d is dealt twice"),
        (changed(round_={"cut": {"card": "5d", "choice": "throw"}}), "is not on the table"),
        (changed(round_={"cut": None}), '"rounds[0].cut" is missing'),
        (changed(round_={"points": [1, 0]}), "its moves stop before its end"),
    ],
)
def test_a_faulty_record_is_refused_with_the_place_and_the_reason(record, message):
    with pytest.raises(ShkobbaError, match=re.escape(message)):
        replay_record(record)


def test_a_wrong_score_is_found():
    record = recorded("greedy", "random", rounds=2)[0]
    with pytest.raises(ShkobbaError, match=r'"points" is \[9, 9\], but the rules give'):
        replay_record(changed(record, {"points": [9, 9]}))


def test_leaving_a_shkobba_with_the_seven_of_diamonds_is_a_blunder():
    deals = [[["5d", "7d", "2c"], ["7h", "10h", "1s"]]]
    round_ = {"table": ["1c", "1h", "2s", "3s"], "deals": deals, "moves": ["2c:2s"]}
    _, given = grade(replay_record(changed(round_=round_)), load_agent("pimc", seed=0))
    assert str(given.best) == "7d:1h+1c+2s+3s"
    assert (given.label, given.agrees, given.exact) == ("blunder", False, False)


def test_an_agent_agrees_with_its_own_moves_until_the_solver_takes_over():
    records = recorded("greedy", "greedy", rounds=20)
    grades = [grade(replay_record(record), load_agent("greedy")) for record in records]
    assert all(each.agrees and not each.exact for game in grades for each in game[:31] if each)
    last_deal = [each for game in grades for each in game[31:] if each]
    assert all(each.exact and each.agrees == (each.loss == 0) for each in last_deal)
    assert any(each.loss >= 1 for each in last_deal)
