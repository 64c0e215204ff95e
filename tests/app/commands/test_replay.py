import json
import re
from pathlib import Path

import pytest
from command_line import shkobba


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    shkobba("eval", "greedy", "random", "--rounds", 4, "--workers", 1, "--record", path)
    return path


def test_every_game_is_checked_and_the_first_is_shown(games):
    run = shkobba("replay", games)
    assert run.status == 0
    assert re.findall("Game .*", run.out) == ["Game 1: greedy against random"]
    assert "Checked 4 games: all 148 moves are legal." in run.out
    assert "♦ takes" in run.out


def test_other_games_are_shown_on_request(games):
    assert shkobba("replay", games, "--game", 2).out.startswith("Game 2: random against greedy")
    assert shkobba("replay", games, "--all").out.count("Game ") == 4
    assert "there is no game 5" in shkobba("replay", games, "--game", 5).err


def test_an_agent_grades_each_player(games):
    out = shkobba("replay", games, "--agent", "pimc").out
    losses = dict(re.findall(r"^ (greedy|random) +\d+ +[\d.]+% +([\d.]+)", out, re.MULTILINE))
    assert float(losses["random"]) > float(losses["greedy"]) > 0


def test_a_games_grades_do_not_depend_on_its_place_in_the_file(games):
    arguments = ("replay", games, "--agent", "pimc", "--json")
    third = shkobba(*arguments).out.splitlines()[2]
    assert shkobba(*arguments, "--game", 3).out.strip() == third
    assert any("best" in move for move in json.loads(third)["rounds"][0]["moves"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_on_windows_reads_like_a_clean_one(games, tmp_path, encoding):
    text = re.sub(r"\d[dhsc]\b|keep|throw", lambda card: card[0].upper(), games.read_text())
    path = tmp_path / "windows.jsonl"
    path.write_text("\n" + text.replace("\n", "\n\n"), encoding, newline="\r\n")
    assert "7D" in text
    assert shkobba("replay", path, "--all") == shkobba("replay", games, "--all")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        pytest.param("[" * 100_000, "deeper than the limit", id="deep"),
        pytest.param("1" * 2_000_000, "longer than the limit", id="long"),
        ('{"version": 1, "rounds": [{"cut"', "not JSON"),
        ('{"version": 1}', '"rounds" is missing'),
    ],
)
def test_a_faulty_line_is_named_and_may_be_passed_over(games, tmp_path, line, reason):
    first, *rest = games.read_text().splitlines()
    (path := tmp_path / "faulty.jsonl").write_text("\n".join([first, line, *rest]))
    stopped, went_on = shkobba("replay", path), shkobba("replay", path, "--keep-going")
    for run in (stopped, went_on):
        assert run.status == 2
        assert re.search(f"faulty.jsonl, line 2: .*{reason}", run.err)
    assert "Checked" not in stopped.out
    assert "Checked 4 games" in went_on.out


def test_a_card_that_the_record_leaves_out_is_shown_as_unknown():
    run = shkobba("replay", Path(__file__).parents[2] / "data/dropout.jsonl", "--agent", "greedy")
    assert re.search(r"8 +north +Q♠ \? \? +5♠ 6♣ Q♥ +Q♠ takes Q♥ *\n 9", run.out)
    assert "all 47 moves are legal" in run.out


def test_a_game_is_shown_by_its_own_rules(tmp_path):
    round_ = {"table": ["3s", "4h", "Qc", "Kc"], "deals": [[["8d"], []]], "moves": ["Qd:8c"]}
    record = {"version": 1, "rules": {"cut": False, "queen_is_eight": True}, "rounds": [round_]}
    (path := tmp_path / "game.json").write_text(json.dumps(record))
    assert re.search(r"─ \n 1 +seat 0 .* Q♦ takes Q♣", shkobba("replay", path).out)


@pytest.mark.parametrize(
    "round_",
    [
        {"cut": {"card": "7d"}},
        {"cut": {"choice": "keep"}, "table": ["3s", "4h", "9c", "8c"], "deals": [[None, None]]},
    ],
    ids=["at the cut", "an unknown cut card"],
)
def test_a_record_that_hardly_begins_is_shown_and_graded(round_, tmp_path):
    record = {"version": 1, "rules": {"cut_shown": False}, "rounds": [round_ | {"moves": []}]}
    (path := tmp_path / "game.json").write_text(json.dumps(record))
    run = shkobba("replay", path, "--agent", "greedy")
    assert (run.status, "K♣" in run.out) == (0, False)


def test_a_missing_file_is_named(tmp_path):
    run = shkobba("replay", tmp_path / "none.jsonl")
    assert run.status == 2
    assert "none.jsonl: No such file" in run.err
