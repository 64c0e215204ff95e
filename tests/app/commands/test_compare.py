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
from pypdf import PdfReader
from simulated_runs import simulate
from tiny_runs import contents, tiny

from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_env import ShkobbaError
from shkobba_train import compare, train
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


def test_a_default_of_the_network_makes_no_group_by_being_written_out():
    simulate(Path("runs/a"), 0.5, "network.hidden=null")
    written = "network.hidden=[128,128]", "network.reader=[]", "network.features=1"
    simulate(Path("runs/b"), 0.4, *written, seed=1)
    simulate(Path("runs/c"), 0.3)
    groups = compared("runs", "--label", "Wide=network.hidden=[128,128]")["groups"]
    assert [(each["name"], each["seeds"]) for each in groups] == [
        ("Wide", 2),
        ("network.hidden=[64,64]", 1),
    ]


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


def test_a_stored_duel_counts_only_for_the_agent_that_played_it():
    def against(name):
        data = compared("run", "--against", f"py:{name}.py:Bot", "--workers", 1)
        (run,) = data["groups"][0]["runs"]
        return run["source"], run["margin"], " ".join(data["notes"])

    bot = "class Bot:\n    def choose(self, view): return min(view['legal'], key=len)"
    for name in ("rival", "copy"):
        Path(f"{name}.py").write_text(bot)
    run = train(tiny({"steps": 1, "evaluation.final_opponents": "py:rival.py:Bot"}), "run")
    (stored,) = (duel.margin.mean for duel in run.duels.values())
    Path("rival.py").write_text(bot.replace("min", "max"))
    forget_imported_code(only_if_edited=True)
    source, margin, notes = against("rival")
    assert (source, margin < stored, "has changed" in notes) == ("duel played now", True, True)
    assert against("copy")[:2] == ("final duel", stored)


def test_a_level_in_a_released_run_is_that_of_its_release():
    def source(level):
        options = ["--against", level, "--rounds", 4, "--workers", 1]
        return compared(run, *options)["groups"][0]["runs"][0]["source"]

    run = simulate(Path("run"), 0.5, "evaluation.final_opponents=hard")
    shutil.copy(RELEASED / "ppo" / "weights.safetensors", run)
    for name, old, new in (
        ("config.yaml", "version: 4", "version: 1"),
        ("results.json", "greedy", "hard"),
    ):
        (run / name).write_text((run / name).read_text().replace(old, new))
    assert (source("hard:release=2"), source("hard")) == ("final duel", "duel played now")


def test_every_setting_in_which_two_methods_differ_is_shown_and_none_that_they_ignore():
    simulate(Path("runs/a"), 0.1, "search.batch=2")
    simulate(Path("runs/b"), 0.2, "method=mine.py:Mine", "options.entropy=0.5", "ppo.clip=0.1")
    simulate(Path("runs/c"), 0.3, "method=mine.py:Mine", "options.entropy=0.5", seed=1)
    found = compare("runs")
    assert [(g.name, g.seeds) for g in found.groups] == [
        ("method=ppo", 1),
        ("method=mine.py:Mine", 2),
    ]
    said = " ".join(repr(found).split())
    assert all(
        words in said for words in ("entropy 0.02 0.5", "clip 0.2 –", "also differ in entropy,")
    )
    assert "learning_rate" not in said
    simulate(Path("search"), 0.1, "method=search")
    assert " learning_rate 0.01 0.002 " in " ".join(repr(compare("runs/a", "search")).split())


@pytest.mark.parametrize(("delimiter", "point"), [",.", ";,", ";.", "\t."])
def test_another_programs_curves_are_read_as_a_spreadsheet_saves_them(delimiter, point):
    text = "moves,exploitability\r\n0,0.6\r\n1000,0.125\r\n"
    Path("cfr.csv").write_text(text.replace(",", delimiter).replace(".", point), "utf-8-sig")
    [group] = compared("cfr.csv")["groups"]
    assert [(p["at"], p["exploitability"]) for p in group["by_moves"]] == [(0, 0.6), (1000, 0.125)]


def test_an_endgame_study_says_so_and_takes_another_programs_curves():
    ours = RELEASED.parents[1] / "3" / "runs" / "endgame"
    lines = [
        "algorithm, Seed , moves, exploitability",
        "cfr,0,0,0.9",
        "cfr,0,50,0.01",
        "cfr,1,50,0.03",
    ]
    Path("cfr.csv").write_text("\r\n".join([*lines, "cfr,1,0,0.7", ",,,"]), "utf-16")
    found = compare(ours, "cfr.csv", label={"CFR": {"method": "cfr"}})
    ppo, cfr = found.table()
    assert (cfr["group"], cfr["seeds"], cfr["margin"]) == ("CFR", 2, None)
    assert (cfr["exploitability"], ppo["group"]) == (pytest.approx(0.02), "method=ppo")
    curve = [(p.at, p.exploitability.mean) for p in found.groups[1].by_simulated_moves]
    assert curve == [(0, pytest.approx(0.8)), (50, pytest.approx(0.02))]
    said = " ".join(repr(found).split())
    assert all(words in said for words in ("from one position", "Lower is better", "baseline"))
    assert "too few games" not in said + repr(compare(ours, rounds=4, workers=1))

    Path("cfr.csv").write_text("moves,exploitability\n1,0.5\nmany,0.4")
    with pytest.raises(ShkobbaError, match=r"cfr\.csv: line 3"):
        compare(ours, "cfr.csv")
    Path("cfr.csv").write_text("run,moves,exploitability\n0,1,0.5\n1,1,0.4")
    with pytest.raises(ShkobbaError, match="its own `seed`"):
        compare(ours, "cfr.csv")


def test_an_interrupted_comparison_keeps_what_it_has_played(sweep, monkeypatch):
    def exploitabilities(_, runs, __):
        yield runs[0], 0.25
        raise KeyboardInterrupt

    monkeypatch.setattr(Games, "exploitabilities", exploitabilities)
    with pytest.raises(KeyboardInterrupt) as stop:
        compare(sweep, exploit="exact")
    assert [row["exploitability"] for row in stop.value.result.table()] == [0.25, None, None]


@pytest.mark.slow
def test_edits_to_a_report_of_release_2_are_kept(sweep):
    shutil.copytree(RELEASED.parents[1] / "2" / "comparison", "paper")
    Path("paper/table.tex").write_text("mine")
    compared(sweep / "0.1/0", "--report", "paper", "--overwrite")
    assert Path("paper/replaced/table.tex").read_text() == "mine"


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
    monkeypatch.setattr("shkobba_train.experiments.findings.MOST_PAIRED", 2)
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
        Games, "exploitabilities", lambda _, runs, __: [(r, r.seed / 7) for r in runs]
    )
    label = "runs-of-a-sweep-with-a-long-name_learning_rate_0.0003=ppo.clip=0.3"
    for seed in range(3, 40):
        simulate(Path(f"more/{seed}"), 0.5 + seed / 1000, "ppo.clip=0.1", seed=seed)
    compared(sweep, "more", "--exploit", "exact", "--label", label, "--report", "paper")
    assert layout_faults(tmp_path / "paper" / "comparison.html", tmp_path) == {}
    sheets = [sheet.extract_text() for sheet in PdfReader(tmp_path / "A4.pdf").pages]
    assert "more/39" in "".join(sheets)
    assert "1,200,000" in next(text for text in sheets if "The runs" in text)
