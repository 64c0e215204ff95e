import csv
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command_line import disk_with_room_for, shkobba
from javascript.fixtures import needs_chromium, needs_node  # noqa: F401
from pages.checking import layout_faults
from simulated_runs import simulate
from tiny_runs import contents, tiny

from shkobba_train import train
from shkobba_train.experiments.games import Games

RELEASED = Path(__file__).parents[2] / "data" / "releases" / "1" / "runs"
MARGINS = {0.1: [0.50, 0.53, 0.56], 0.2: [0.40, 0.42, 0.47], 0.3: [0.47, 0.36, 0.49]}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    for clip, margins in MARGINS.items():
        for seed, margin in enumerate(margins):
            speed = (1 + seed) * 1e5
            simulate(folder / f"{clip}/{seed}", margin, f"ppo.clip={clip}", seed=seed, speed=speed)
    return folder


def compared(*arguments):
    run = shkobba("compare", *arguments, "--json")
    assert run.status == 0, run.err
    return json.loads(run.out, parse_constant=pytest.fail)


def sheet(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_runs_are_grouped_by_what_differs_and_the_default_is_the_baseline(sweep):
    data = compared(sweep)
    assert [each["settings"] for each in data["groups"]] == [
        {"ppo.clip": c} for c in (0.2, 0.1, 0.3)
    ]
    best = data["groups"][1]
    assert (data["opponent"], best["seeds"], best["margin"]) == ("counter", 3, pytest.approx(0.53))
    reach = 4.3027 * 0.03 / 3**0.5  # Student's t for three seeds.
    assert best["margin_ci95"] == pytest.approx([0.53 - reach, 0.53 + reach], abs=1e-5)


def test_a_difference_is_clear_by_its_own_interval_although_the_groups_overlap(sweep):
    data = compared(sweep)
    assert data["groups"][1]["margin_ci95"][0] < data["groups"][0]["margin_ci95"][1]
    assert [(each["a"], each["b"], each["clear"]) for each in data["differences"]] == [
        ("ppo.clip=0.1", "ppo.clip=0.2", True),
        ("ppo.clip=0.3", "ppo.clip=0.2", False),
        ("ppo.clip=0.3", "ppo.clip=0.1", False),
    ]
    said = " ".join(shkobba("compare", sweep).out.split())
    assert "ppo.clip=0.1 +0.100 +0.075 to +0.125 higher" in said
    assert "too few to tell ppo.clip=0.1 from ppo.clip=0.3" in said


def test_every_point_of_a_curve_is_a_mean_over_all_the_seeds(sweep):
    group = compared(sweep)["groups"][1]
    assert [point["at"] for point in group["by_moves"]] == list(range(0, 1_200_001, 120_000))
    assert group["by_moves"][-1]["margin_ci95"] == pytest.approx(group["margin_ci95"])
    assert group["by_time"][-1]["at"] == pytest.approx(12 / 3, abs=1e-3)  # The quickest seed's end.
    assert group["by_time"][0]["margin"] < group["by_time"][-1]["margin"] < group["margin"]


def test_the_opponent_the_baseline_and_what_counts_as_a_setting_can_be_chosen(sweep):
    first = compared(sweep, "--against", "greedy", "--baseline", "ppo.clip=1e-1")["groups"][0]
    assert (first["name"], first["margin"]) == ("ppo.clip=0.1", pytest.approx(0.93))
    assert compared(sweep / "0.3", sweep / "0.2")["groups"][0]["name"] == "ppo.clip=0.3"
    (group,) = compared(sweep / "0.1/0", sweep / "0.2/1", "--ignore", "ppo")["groups"]
    assert group["seeds"] == 2


def test_one_seed_gives_no_interval_and_says_so(sweep):
    data = compared(sweep / "0.1/0", sweep / "0.2/0")
    assert (
        data["groups"][0]["margin_ci95"] == data["differences"][0]["difference_ci95"] == [None] * 2
    )
    assert "One seed is too few" in data["notes"][0]


def test_a_copy_or_an_unfinished_or_unreadable_run_is_not_counted_and_is_named(sweep):
    shutil.copytree(sweep / "0.1/0", "more/copy")
    simulate(Path("more/young"), 9, "ppo.clip=0.1", seed=5, done=0.3)
    simulate(Path("more/spoilt"), 9, "ppo.clip=0.1", seed=6).joinpath("config.yaml").write_text("[")
    data = compared(sweep / "0.1", sweep / "0.1/1", "more")
    assert data["groups"] == compared(sweep / "0.1")["groups"]
    assert all(f"more/{name}" in " ".join(data["notes"]) for name in ("copy", "young", "spoilt"))


def test_runs_of_the_first_release_are_read_with_what_they_have_and_left_alone():
    before = contents(RELEASED)
    data = compared(RELEASED)
    assert [group["settings"]["method"] for group in data["groups"]].count("search") == 1
    for group in data["groups"]:
        (run,), (point,) = group["runs"], group["by_moves"]
        assert (run["source"], run["steps"], point["at"]) == ("last evaluation", 3552, 3552)
        assert group["margin"] == point["margin"] is not None
        assert group["by_time"][0]["at"] > 0
    assert "no snapshots to rate" in " ".join(compared(RELEASED / "ppo")["notes"])
    assert contents(RELEASED) == before


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.slow
def test_settings_stay_text_in_every_file_and_a_report_is_never_half_replaced():
    names = ["<script>&amp;</svg>", "=1+1", "$\\bad{ %_$", "شكبة\x01"]
    for number, name in enumerate(names):
        simulate(Path(f"runs/{number}"), number / 10, f"init={json.dumps(name)}")
    assert shkobba("compare", "runs", "--report", "paper").status == 0
    page = Page("paper/comparison.html")
    assert "svg" in page.tags
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert all(f"init={name}" in page.text for name in names)
    drawn = "".join(ElementTree.parse("paper/curves-by-moves.svg").getroot().itertext())
    assert all(f"init={name}" in drawn for name in names[:3])
    assert {row["init"] for row in sheet("paper/groups.csv")} == {
        *(f"'{name}" for name in names[:3]),
        names[3],
    }
    assert r"\$\textbackslash{}bad\{ \%\_\$ & 1 & $+0.200$" in Path("paper/table.tex").read_text()

    before = contents(Path("paper"))
    assert "--overwrite" in shkobba("compare", "runs", "--report", "paper").err
    with disk_with_room_for(5000):
        run = shkobba("compare", "runs/0", "runs/1", "--report", "paper", "--overwrite")
    assert (run.status, contents(Path("paper"))) == (2, before)
    assert "init=" in run.out


def test_for_one_run_its_snapshots_are_rated():
    run = train(tiny({"checkpoints.every": 3000, "ppo.learning_rate": 0.02}), "run")
    options = ["--rounds", 100, "--workers", 1]
    first, _, latest = compared("run", *options)["snapshots"]["ratings"]
    assert (first["step"], latest["step"], latest["behind_latest"]) == (0, run.steps, None)
    assert first["rating_ci95"][1] < latest["rating_ci95"][0]
    assert first["behind_latest_ci95"][0] > 0
    said = shkobba("compare", "run", "--rounds", 4, "--workers", 1).out
    assert re.search(rf"From 3,\d\d\d to {run.steps:,} moves", said)


def test_a_curves_point_stands_at_the_moves_that_its_weights_were_trained_on():
    def observe(steps, figures):
        if "margin/greedy" in figures:
            evaluated.append(steps)

    evaluated = [0]
    train(tiny({"evaluation.every": 1000, "steps": 3000}), "run", observer=observe)
    assert [point["at"] for point in compared("run")["groups"][0]["by_moves"]] == evaluated


def test_duels_that_the_runs_lack_are_played_as_their_final_duels_would_have_been():
    both = {"steps": 1, "evaluation.final_opponents": "[greedy, counter]"}
    wanted = train(tiny(both), "met").duels["counter"].margin.mean
    train(tiny({"steps": 1}), "runs/0"), train(tiny({"steps": 1, "seed": 1}), "runs/1")
    before = contents(Path("runs"))
    (group,) = compared("runs", "--against", "counter", "--workers", 1)["groups"]
    assert (group["runs"][0]["margin"], group["runs"][0]["source"]) == (wanted, "duel played now")
    assert (group["seeds"], contents(Path("runs"))) == (2, before)


@pytest.mark.slow
def test_labels_reach_the_table_and_a_new_report_leaves_nothing_of_the_last(sweep):
    labels = ["--label", "Tight & safe=ppo.clip=1e-1", "--label", "PPO=ppo.clip=0.2 steps=1.2e6"]
    data = compared(sweep, *labels, "--report", "paper")
    assert [group["name"] for group in data["groups"]][:2] == ["PPO", "Tight & safe"]
    assert r"Tight \& safe & 3 & $+0.530" in Path("paper/table.tex").read_text()
    Path("paper/notes.txt").write_text("mine")
    compared(sweep / "0.1/0", "--report", "paper", "--overwrite")
    assert not [*Path("paper").glob("margins.*"), *Path("paper").glob("differences.*")]
    assert Path("paper/notes.txt").exists()


def test_of_many_groups_only_the_differences_from_the_baseline_are_listed(sweep, monkeypatch):
    monkeypatch.setattr("shkobba_train.experiments.comparison.MOST_PAIRED", 2)
    assert [each["b"] for each in compared(sweep)["differences"]] == ["ppo.clip=0.2"] * 2
    said = " ".join(shkobba("compare", sweep / "0.1", sweep / "0.2").out.split())
    assert "more than ppo.clip=0.2 (95% interval 0.075 to 0.125)" in said


def test_a_runs_own_code_is_not_run_unless_it_is_trusted():
    run = simulate(Path("run"), 0.1, "network.body=os:abort", "checkpoints.every=1000")
    (run / "snapshots").mkdir()
    for step in (0, 1000):
        (run / "snapshots" / f"step-{step:015}.safetensors").touch()
    assert "--trust" in compared(run)["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["."], "is not a run, and holds none"),
        (["--against", "past"], "another agent for each run"),
        (["--label", "Mine"], "NAME=KEY=VALUE"),
        (["--label", "All=steps=1.2e6"], "fits both ppo.clip=0.2 and ppo.clip=0.1"),
        (["--baseline", "ppo.clip=0.9"], "no group has ppo.clip=0.9"),
        (["--ignore", "worker"], 'Did you mean "workers"'),
    ],
)
def test_a_mistake_gets_one_line(sweep, arguments, reason):
    run = shkobba("compare", sweep, *arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert reason in run.err


@pytest.mark.slow
def test_exploitability_by_search_is_what_the_exploit_command_finds():
    train(tiny({"steps": 1}), "run")
    options = ["--rounds", 4, "--workers", 1]
    found = json.loads(shkobba("exploit", "run", *options, "--json").out)
    assert (
        compared("run", "--exploit", "search", *options)["groups"][0]["exploitability"]
        == found["margin"]
    )


@pytest.mark.slow
@pytest.mark.usefixtures("needs_chromium")
def test_the_page_fits_every_screen_and_paper(sweep, tmp_path, monkeypatch):
    monkeypatch.setattr(
        Games, "exploitabilities", lambda _, runs, __: [r.config.seed / 7 for r in runs]
    )
    label = "runs-of-a-sweep-with-a-long-name_learning_rate_0.0003=ppo.clip=0.3"
    compared(sweep, "--exploit", "exact", "--label", label, "--report", tmp_path)
    assert layout_faults(tmp_path / "comparison.html", tmp_path) == {}
