"""What the public functions take from their agents, and how their errors name a keyword."""

import io
import json
from pathlib import Path

import pytest
from command_line import shkobba

from shkobba_env import ShkobbaError
from shkobba_eval import Tournament, evaluate, exploit, read_records

RELEASE = Path(__file__).parents[1] / "data" / "releases" / "3"
HOUSE, PLAIN = RELEASE / "house-export", RELEASE / "export"


@pytest.mark.slow
def test_every_command_plays_by_an_exports_rules_unless_told_otherwise(tmp_path, monkeypatch):
    def rules_of(*arguments):
        data = json.loads(shkobba(*arguments, "--rounds", 2, "--workers", 1, "--json").out)
        return data.get("setup", data)["rules"]

    monkeypatch.chdir(tmp_path)
    house = rules_of("eval", HOUSE, "greedy")
    assert (house["queen_is_eight"], house["cut"]) == (True, False)
    assert rules_of("eval", HOUSE, "greedy", "--rule", "cut=true") == house | {"cut": True}
    assert rules_of("exploit", HOUSE, "--worlds", 1) == house
    shkobba("insights", HOUSE, "--matches", 2, "--out", "learnt")
    assert json.loads(Path("learnt/insights.json").read_text())["rules"] == house
    monkeypatch.setattr("sys.stdin", io.StringIO("q\n"))
    shkobba("play", HOUSE, "--coach", "greedy", "--record", "games.jsonl")
    assert next(read_records("games.jsonl")).rules.to_dict() == house


def test_two_exports_that_disagree_are_asked_about():
    with pytest.raises(ShkobbaError, match=r"different rules.* target \(21 or 11\)"):
        Tournament([HOUSE, PLAIN])


def test_an_error_names_the_keyword_in_python_and_the_flag_in_a_command(tmp_path):
    (record := tmp_path / "`id`.jsonl").write_text("games")
    with pytest.raises(ShkobbaError, match="add `overwrite=True`"):
        evaluate(["greedy", "random"], record=record)
    said = shkobba("eval", "greedy", "random", "--record", record).err
    assert said == f"Error: {record} exists. Name another file, or add --overwrite.\n"


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"method": "best"}, '`method` must be "search" or "exact"'),
        ({"method": "train"}, "train_response"),
        ({"method": "exact", "worlds": 4, "rounds": 1}, '`worlds` is for `method="search"`'),
        ({"method": "exact", "positions": [{}]}, "position 1: "),
        ({"method": "exact", "positions": {}}, "a file or a list"),
        ({"method": "search", "episode": "endgame"}, "solved exactly"),
    ],
)
def test_exploit_refuses_keywords_that_would_have_no_effect(keywords, reason):
    with pytest.raises(ShkobbaError, match=reason):
        exploit("greedy", **keywords)
