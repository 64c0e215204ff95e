"""A player's strength on the dial, `rate --quick`, and an export's review."""

import json

import pytest
from javascript.fixtures import needs_node  # noqa: F401
from javascript.running import linked_script, printed_by

from benchmarks.review import blunders, coverage, evidence_by_match, recorded
from shkobba_agents import load_agent
from shkobba_agents.review import Evidence
from shkobba_env import Rules
from shkobba_eval import rate
from shkobba_eval.records.grading import review
from shkobba_eval.records.replay import replay_record

SWEEP_MISSED = {
    "version": 1,
    "rules": {"cut": False},
    "starting_scores": [10, 0],
    "rounds": [
        {
            "table": ["1s", "2h", "3c", "1h"],
            "deals": [[["7d", "9h", "9s"], ["10c", "10s", "8h"]]],
            "moves": ["9s"],
        }
    ],
}
"""The seven of diamonds would have cleared the table. Either nine is the same move."""


@pytest.fixture(scope="module")
def records():
    return [json.loads(line) for line in recorded(Rules(), 6) + recorded(Rules(4), 2)]


@pytest.fixture(scope="module")
def in_javascript(records, tmp_path_factory, needs_node):  # noqa: F811
    """A review of each record, then one of them all, and then one of SWEEP_MISSED."""
    asked = [*([each, "weak"] for each in records), [records, "weak"], [SWEEP_MISSED, 0]]
    calls = f"{json.dumps(asked)}.map(([each, seat]) => Linked.createBot().review(each, {{seat}}))"
    script = f"Promise.all({calls}).then((found) => print(JSON.stringify(found)));"
    return printed_by("Node", linked_script("index.mjs") + script, tmp_path_factory.mktemp("js"))


@pytest.mark.slow
@pytest.mark.parametrize("strength", [10, 40, 85])
def test_the_dial_is_measured_at_its_own_strength_and_the_intervals_hold_it(strength):
    evidence = evidence_by_match(f"hard:strength={strength},endgame=0", Rules(), 100, seed=strength)
    estimate, _, _ = sum(evidence, Evidence()).strength()
    assert estimate == pytest.approx(strength, abs=6)
    held, reach = coverage(evidence, strength)
    assert held >= 0.9
    assert reach < 33
    assert coverage(evidence, (strength + 50) % 100)[0] < 0.4


def test_hard_makes_all_of_its_own_moves():
    found = sum(evidence_by_match("hard", Rules(), 10), Evidence())
    assert found.agreement()[0] == 1
    assert found.strength()[0] > 95


def test_a_quick_rating_has_the_same_strength_and_skips_bad_lines_if_asked(records, tmp_path):
    lines = [json.dumps(records[0]), "{", '{"version": 1}', json.dumps(records[6])]
    (path := tmp_path / "games.jsonl").write_text("\n".join(lines))
    options = {"keep_going": True, "workers": 1, "quiet": True, "player": "weak"}
    quick, slow = rate(path, quick=True, **options), rate(path, worlds=1, **options)
    for found in (quick, slow):
        assert (found.skipped, found.partial, list(found.players)) == (2, False, ["weak"])
        assert "line 2" in found.first_fault
    [fast], [judged] = quick.table(), slow.table()
    for key in ("rounds", "margin", "agreement", "strength", "strength_ci95_low"):
        assert fast[key] == pytest.approx(judged[key], abs=1e-3)
    assert "no proof of cheating" in quick._repr_html_()


def test_a_file_of_only_bad_lines_says_what_is_wrong_with_them(tmp_path):
    (path := tmp_path / "games.jsonl").write_text('{"version": 9}')
    for quick in (True, False):
        with pytest.raises(ValueError, match=r'no round to rate.*line 1: "version" is 9'):
            rate(path, quick=quick, keep_going=True, workers=1, quiet=True)


def test_a_quick_rating_reads_a_file_only_as_it_goes(records, tmp_path):
    (path := tmp_path / "games.jsonl").write_text(f"{json.dumps(records[0])}\n" * 70 + "{")
    with pytest.raises(ValueError, match="line 71") as raised:
        rate(path, quick=True, workers=1, quiet=True)
    assert raised.value.result.rounds == 64 * len(records[0]["rounds"])


@pytest.mark.slow
def test_javascript_and_python_give_the_same_strength(records, in_javascript, tmp_path):
    hard = load_agent("hard")
    for number in (0, 6):
        record, theirs = records[number], in_javascript[number]
        seat = record["players"].index("weak")
        ours = review(replay_record(record), seat, hard.bot, hard.networks)
        assert theirs["strength"] == pytest.approx(ours["strength"], abs=0.5)
        assert theirs["agreement"] == pytest.approx(ours["agreement"], abs=0.03)
        assert [m["move"] for m in theirs["moves"]] == [m["move"] for m in ours["moves"]]

    *each, together, _ = in_javascript
    assert len(together["moves"]) == sum(len(found["moves"]) for found in each)
    assert together["strength"]["low"] < 20 < together["strength"]["high"] < 45


@pytest.mark.slow
def test_a_review_finds_most_of_the_judges_blunders(records, in_javascript):
    judged, found, both = blunders(records[:6], in_javascript[:6], worlds=32)
    assert both >= 0.8 * max(judged, found) > 4


@pytest.mark.slow
def test_a_review_counts_points_in_a_decided_match_whatever_the_plain_suit(in_javascript):
    [move] = in_javascript[-1]["moves"]
    assert (move["move"], move["best"], move["label"]) == ("9s", "7d:1h+1s+2h+3c", "blunder")
