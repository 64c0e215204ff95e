"""`shkobba rate` and `shkobba exploit`, as a user types them."""

import json
import pickle
from pathlib import Path

import pytest
from command_line import shkobba
from faulty_bots import assert_none_is_left, faulty_bot

from shkobba_eval.parallel import imap
from shkobba_eval.yardsticks import exact, exploiting, rating

QUICK = ("--worlds", 4, "--workers", 1)
DROPOUT = Path(__file__).parents[2] / "data" / "dropout.jsonl"


@pytest.fixture(autouse=True)
def as_if_in_a_worker(tmp_path, monkeypatch):
    """Whatever does the jobs must survive being sent to another process."""
    monkeypatch.chdir(tmp_path)

    def sending(worker, *jobs, **options):
        return imap(pickle.loads(pickle.dumps(worker)), *jobs, **options)

    for module in (exact, exploiting, rating):
        monkeypatch.setattr(module, "imap", sending)


def report_of(*arguments):
    run = shkobba(*arguments, *QUICK, "--json")
    assert run.status == 0, run.err
    return json.loads(run.out, parse_constant=pytest.fail)


@pytest.mark.slow
def test_exploit_by_search_reports_a_margin_and_makes_no_run():
    report = report_of("exploit", "random", "--rounds", 16)
    low, high = report["margin_ci95"]
    assert low < report["margin"] == pytest.approx(report["base_margin"] + report["gain"])
    assert high > report["margin"] > 0
    assert (report["rounds"], report["partial"], list(Path().iterdir())) == (16, False, [])


@pytest.mark.slow
def test_records_are_rated_by_name_and_hint_reads_their_costliest_moves():
    shkobba("eval", "random", "greedy", "--rounds", 6, "--workers", 1, "--record", "games")
    Path("games").write_text(Path("games").read_text().replace("random", "../[b]ü"), "utf-8")
    players = report_of("rate", "games", "--rounds", 4, "--views", "views")["players"]
    weak, other = players["../[b]ü"], players["greedy"]
    assert weak["rounds"] == 4
    assert weak["loss_ci95"][0] < weak["loss"] < weak["loss_ci95"][1]
    assert weak["margin"] - weak["luck"] == pytest.approx(weak["margin_without_luck"])
    assert (weak["margin"], weak["luck"]) == (-other["margin"], -other["luck"])
    worst = weak["costliest"][0]
    assert json.loads(Path(worst["file"]).read_text()) == worst["view"]
    hinted = [each["move"] for each in json.loads(shkobba("hint", worst["file"], "--json").out)]
    assert {worst["played"], worst["best"]} < {*hinted, None}

    shown = shkobba("rate", "games", "--rounds", 1, "--player", "../[b]ü", *QUICK).out
    assert "../[b]ü" in shown
    assert "greedy" not in shown
    assert "result without luck" in shown


def solved(agent, *options):
    run = shkobba("exploit", agent, "--method", "exact", "--workers", 1, "--json", *options)
    assert run.status == 0, run.err
    return json.loads(run.out, parse_constant=pytest.fail)


def test_the_exact_method_passes_its_controls():
    lines = DROPOUT.with_name("endgames.jsonl").read_text().splitlines()
    Path("two.jsonl").write_text(f"{lines[0]}\n{lines[2]}\n")
    greedy = solved("greedy", "--positions", "two.jsonl")
    assert [each["value"] for each in greedy["positions"]] == pytest.approx(
        [1.7813, -1.9852], abs=1e-3
    )
    assert greedy["exploitability"] == pytest.approx((0.2605 + 0.2053) / 2, abs=1e-3)
    assert greedy["loss_ci95"][0] < greedy["loss"] < greedy["exploitability"]
    perfect = solved("greedy:solver=equilibrium", "--positions", "two.jsonl")
    assert (perfect["exploitability"], perfect["loss"]) == pytest.approx((0, 0), abs=2e-4)
    assert perfect["exact"]


@pytest.mark.slow
def test_the_exact_method_says_when_it_must_estimate_an_agents_chances():
    assert solved("random", "--rounds", 1)["exact"]
    assert not solved("counter", "--rounds", 1, "--rule", "last_card_shkobba=false")["exact"]


def test_rounds_do_not_make_rate_deny_a_player_who_is_further_down():
    record = DROPOUT.read_text().strip()
    Path("games.jsonl").write_text(f"{record}\n{record.replace('south', 'Hedi')}\n")
    run = shkobba("rate", "games.jsonl", "--rounds", 1, "--player", "south", "--player", "Hedi")
    assert 'nobody is called "Hedi" in the rounds that --rounds takes from' in run.err


def test_a_game_that_stops_early_has_an_error_rate_and_no_result():
    south = report_of("rate", DROPOUT)["players"]["south"]
    assert south["loss"] is not None
    assert south["finished_rounds"] == south["rounds"] - 1


def test_ctrl_c_gives_the_results_so_far(monkeypatch):
    def chunks(shuffles):
        yield range(1)
        yield range(1, 2)
        raise KeyboardInterrupt

    monkeypatch.setattr(rating, "small_chunks", chunks)
    run = shkobba("rate", "greedy", "--json", *QUICK)
    report = json.loads(run.out)
    assert (run.status, report["partial"], report["rounds"]) == (130, True, 4)


def test_a_faulty_bot_is_named_and_stopped(tmp_path):
    run = shkobba("exploit", faulty_bot(tmp_path, "illegal", 5), "--method", "search", *QUICK)
    assert (run.status, run.out) == (2, "")
    assert "made an illegal move" in run.err
    assert_none_is_left(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("exploit hard --method train --rounds 10", "--rounds is for --method search"),
        ("exploit hard --method train --seed 0", "--seed is for --method search"),
        ("exploit hard steps=1e6", '"steps=1e6" is for --method train'),
        ("exploit hard --method search --rounds 0", "from 2 to"),
        ("exploit hard --method search --worlds 1e6", "from 1 to 4096"),
        ("exploit hard:release=7 --method search --workers 1", "no release 7"),
        ("exploit hard --positions games.jsonl", "--positions is for --method exact"),
        ("exploit hard --method exact --players 4", "here four play"),
        ("exploit hard --method exact --positions empty", "there is no position in"),
        ("exploit hard --method exact --positions games.jsonl", "games.jsonl, line 1: "),
        ("exploit hard --method exact --positions empty --seed 1", "--seed has no effect"),
        ("rate gredy", 'Did you mean "greedy"'),
        ("rate hard --player south", "--player is for a file of game records"),
        ("rate missing.jsonl", "missing.jsonl"),
        ("rate empty", "no round to rate"),
        ("rate faulty.jsonl", "line 2"),
        ("rate faulty.jsonl --quick", "--keep-going skips bad lines"),
        ("rate games.jsonl --quick --views v", "--views needs the search that --quick omits"),
        ("rate games.jsonl --quick --player nobody", 'nobody is called "nobody"'),
        ("rate hard --keep-going", "--keep-going is for a file of game records"),
        ("rate games.jsonl --players 4", "carry their own rules"),
        ("rate games.jsonl --player suoth", 'Did you mean "south"'),
        ("rate games.jsonl --views .", "is not empty"),
    ],
)
def test_a_mistake_is_named_before_any_search(arguments, message):
    Path("empty").touch()
    Path("games.jsonl").write_text(DROPOUT.read_text())
    Path("faulty.jsonl").write_text(DROPOUT.read_text().strip() + "\n{}\n")
    run = shkobba(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err
