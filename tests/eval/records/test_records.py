import json
import re
import tracemalloc
from copy import deepcopy
from pathlib import Path

import pytest

from shkobba_agents import load_agent
from shkobba_env import Rules
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import card_texts
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.rules import changed_options
from shkobba_eval import Tournament, read_records
from shkobba_eval.batches import DuelBatch
from shkobba_eval.judge import Judge
from shkobba_eval.records.grading import grade
from shkobba_eval.records.recorder import Recorder
from shkobba_eval.records.replay import replay_record
from shkobba_eval.schedule import Schedule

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
    [
        Rules(),
        Rules(players=4),
        Rules(target=5, cut_shown=False, last_card_shkobba=False),
        Rules(target=3, win_by=2, queen_is_eight=True),
        Rules(cut=False),
        Rules(players=4, cut=False),
    ],
    ids=lambda rules: str(changed_options(rules)),
)
def test_a_recorded_match_plays_again_to_the_same_end(rules):
    for record in recorded("greedy", "random", matches=6, rules=rules):
        replay = replay_record(record)
        assert replay.rules == rules
        assert replay.winner == record["winner"] is not None
        for index, written in enumerate(record["rounds"]):
            moves = [str(turn.move) for turn in replay.turns() if turn.round == index]
            assert moves[rules.cut :] == written["moves"]
            assert list(replay.rounds[index].result.points) == written["points"]
            assert ("cut" in written) == rules.cut


@pytest.mark.parametrize("rules", [{}, {"players": 4, "cut_shown": False}, {"cut": False}], ids=str)
def test_a_turn_has_the_view_that_the_mover_was_shown(rules, tmp_path):
    schedule = Schedule.of(Rules(target=5, **rules), None, 2, seed=0)
    batch = DuelBatch(([load_agent("greedy")], [load_agent("random")]), schedule, range(1), "AB")
    recorder, shown = Recorder(batch.games, schedule.rules), [[], []]
    for turn in batch.turns(singly=True):
        recorder.watch(turn.rows, turn.moves, turn.ended)
        shown[turn.rows[0]].append(("AB"[turn.team], view_to_dict(turn.views[0]), turn.actions[0]))
    (path := tmp_path / "games.jsonl").write_text(recorder.lines(batch))

    for game, expected in zip(read_records(path), shown, strict=True):
        assert [(turn.player, turn.view, turn.action) for turn in game.turns()] == expected
        assert all(turn.seat == turn.view["seat"] for turn in game.turns())


def test_the_games_that_have_been_read_are_not_kept(tmp_path):
    def peak(games):
        (path := tmp_path / "games.jsonl").write_text(f"{json.dumps(GAME)}\n" * games)
        tracemalloc.start()
        assert sum(1 for game in read_records(path) for _ in game.turns()) == 5 * games
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(1000) < 500_000  # The games' view records alone would take over 2 MB.


def test_a_fault_is_named_with_its_file_line_round_and_move(tmp_path):
    lines = [GAME, changed(round_={"moves": ["2c", "7d"]}), GAME]
    (path := tmp_path / "games.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    with pytest.raises(ShkobbaError, match=r"games.jsonl, line 3: round 1: move 2: 7d is not in"):
        list(read_records(path))
    faults = []
    assert len(list(read_records(path, on_fault=faults.append))) == 2
    assert len(faults) == 1


@pytest.mark.parametrize(("queen_is_eight", "nine"), [(False, "Q"), (True, "J")])
def test_letters_are_read_by_the_records_own_rules(queen_is_eight, nine):
    record = changed(rules={"queen_is_eight": queen_is_eight})
    lettered = json.loads(json.dumps(record).replace("9", nine))
    third = list(replay_record(lettered).turns())[2]
    assert (str(third.move), third.view["hand"]) == ("9h:9c", ["1s", "9h", "10h"])


def test_a_player_who_drops_out_leaves_no_view_of_a_hand_that_is_not_known():
    (game,) = read_records(Path(__file__).parents[2] / "data" / "dropout.jsonl")
    turns = list(game.turns())
    assert [turn.view is None for turn in turns] == [False] * 44 + [True] * 3
    assert [(turn.player, str(turn.move)) for turn in turns[-2:]] == [
        ("north", "9s:9h"),
        ("south", "9c"),
    ]
    hands = game.arrays.views["state"]["hands"][-3:].sum(axis=1)
    assert list(map(card_texts, hands)) == [["7d", "9c"], ["9s"], ["9c"]]
    grades = grade(game, Judge(load_agent("counter")))
    assert any(grades[37:44])
    assert not any(grades[44:])


def test_a_hand_that_is_given_whole_has_its_view_beside_one_that_is_not():
    round_ = {"deals": [[["7d", "2c"], ["9h", "10h"]]]}  # The kept 5d completes the first hand.
    views = [turn.view for turn in replay_record(changed(round_=round_)).turns()]
    whole = [turn.view for turn in replay_record(GAME).turns()]
    assert views == [whole[0], whole[1], None, whole[3], None]


@pytest.mark.parametrize("card", ["1d", "1h", "8c", "10s", "10h"])
def test_a_card_that_the_record_does_not_deal_cannot_be_played(card):
    round_ = {"deals": [[["5d", "7d", "2c"], []]], "moves": ["2c", card]}
    with pytest.raises(ShkobbaError, match=f'move 2: {card} is not in .*"deals" may leave out'):
        replay_record(changed(round_=round_))


def test_a_win_by_ten_diamonds_needs_no_card_that_was_not_played():
    records = recorded("greedy", "random", rounds=600)
    short = [each for each in records if len(each["rounds"][0]["moves"]) < 36]
    assert short
    for record in short:
        whole = replay_record(record)
        assert whole.rounds[0].result.ten_diamonds == record["winner"] is not None

        # An app that logs only the cards that were played.
        (round_,) = record["rounds"]
        played = {move.partition(":")[0] for move in round_["moves"]}
        round_["deals"][-1] = [sorted(played.intersection(hand)) for hand in round_["deals"][-1]]
        sparse = replay_record(record)
        assert (sparse.rounds, sparse.winner) == (whole.rounds, whole.winner)
        for turn, same in zip(sparse.turns(), whole.turns(), strict=True):
            assert turn.view == (same.view if played.issuperset(same.view["hand"]) else None)
        judge = Judge(load_agent("greedy"))
        for given, same in zip(grade(sparse, judge), grade(whole, judge), strict=True):
            assert given is None or given.best == same.best


def test_an_unfinished_game_needs_only_the_cards_dealt_so_far():
    replay = replay_record(GAME)
    assert [turn.seat for turn in replay.turns()] == [0, 0, 1, 0, 1]
    assert (replay.rounds[0].result, replay.winner) == (None, None)


def test_an_app_may_begin_with_any_starter_and_score():
    swapped = {"deals": [GAME["rounds"][0]["deals"][0][::-1]]}
    replay = replay_record(changed(round_=swapped, starter=1, starting_scores=[9, 4], app="mine"))
    assert [turn.seat for turn in replay.turns()] == [1, 1, 0, 1, 0]
    assert replay.rounds[0].scores == (9, 4)


def test_a_name_is_the_same_however_it_is_typed():
    assert replay_record(changed(players=[" H\u00e9di", "He\u0301di "])).players == ["Hédi"] * 2


def test_the_manuals_record_is_legal():
    manual = (Path(__file__).parents[3] / "docs" / "evaluation.md").read_text("utf-8")
    (example,) = re.findall(r'```json\n(\{\s*"version".*?)```', manual, re.DOTALL)
    assert len(list(replay_record(json.loads(example)).turns())) == 5


def test_leaving_a_shkobba_with_the_seven_of_diamonds_is_a_blunder():
    deals = [[["5d", "7d", "2c"], ["7h", "10h", "1s"]]]
    round_ = {"table": ["1c", "1h", "2s", "3s"], "deals": deals, "moves": ["2c:2s"]}
    _, given = grade(replay_record(changed(round_=round_)), Judge(load_agent("pimc")))
    assert str(given.best) == "7d:1h+1c+2s+3s"
    assert (given.label, given.agrees, given.exact) == ("blunder", False, False)


def test_an_agent_agrees_with_its_own_moves_until_the_solver_takes_over():
    records = recorded("greedy", "greedy", rounds=20)
    grades = [grade(replay_record(record), Judge(load_agent("greedy"))) for record in records]
    assert all(each.agrees and not each.exact for game in grades for each in game[:31] if each)
    last_deal = [each for game in grades for each in game[31:] if each]
    assert all(each.exact and each.agrees == (each.loss == 0) for each in last_deal)
    assert any(each.loss >= 1 for each in last_deal)
