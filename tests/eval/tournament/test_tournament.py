import json
import pickle
from collections import Counter
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest
from faulty_bots import assert_none_is_left, faulty_bot

from shkobba_agents import load_agent
from shkobba_agents.external.bots import BotError
from shkobba_agents.paths import SHIPPED_FILES
from shkobba_env import Rules
from shkobba_env.errors import ShkobbaError
from shkobba_eval import SequentialTest, Tournament, summarise
from shkobba_eval.duels import duel
from shkobba_eval.parallel import Pool
from shkobba_eval.records.replay import replay_record
from shkobba_eval.stats.sequential import Verdict
from shkobba_eval.tournament.entrants import read_entrants
from shkobba_eval.tournament.referee import Fixture, Referee


def played(*agents, workers=1, **settings):
    """The summary and the records."""
    tournament, lines = Tournament(agents, **settings), []
    tournament.play(workers=workers, on_records=lines.append)
    return summarise(tournament), [json.loads(line) for line in "".join(lines).splitlines()]


@pytest.fixture(scope="module")
def baselines():
    return played("random", "counter", "greedy", rounds=600)


def test_the_stronger_agent_ranks_higher(baselines):
    summary, _ = baselines
    assert [each.name for each in summary.standings] == ["counter", "greedy", "random"]
    assert sum(each.rating.mean for each in summary.standings) == pytest.approx(0, abs=1e-6)
    assert (summary.games, summary.partial) == (1800, False)


def test_a_pairing_is_the_duel_of_its_two_agents(baselines):
    result = duel(load_agent("random"), load_agent("counter"), rounds=600)
    assert baselines[0].between("random", "counter") == (result.margin, result.win_rate)
    assert baselines[0].between("counter", "random")[0].high == -result.margin.low


def test_every_pairing_plays_each_shuffle_from_both_sides(baselines):
    games = [game for game in baselines[1] if game["deal"] == 100]
    assert len({tuple(game["players"]) for game in games}) == len(games) == 6
    assert len({json.dumps(game["rounds"][0]["deals"][1:3]) for game in games}) == 1


def test_the_breakdown_agrees_with_the_games_played_again():
    summary, records = played("greedy", "random", rounds=100)
    totals = Counter()
    for record in records:
        side, (round_,) = record["players"].index("greedy"), replay_record(record).rounds
        result, seat = round_.result, ("starting", "following")[side]
        totals[seat] += result.points[side] - result.points[1 - side]
        totals["kept"] += side == 0 and record["rounds"][0]["cut"]["choice"] == "keep"
        totals["hayya"] += result.hayya == side
        if result.ten_diamonds is None:
            totals.update(made=result.shkobbas[side], given=result.shkobbas[1 - side])

    greedy = summary.standings[0]
    assert greedy.margin_starting == totals["starting"] / 50
    assert greedy.margin_following == totals["following"] / 50
    assert greedy.cut_keep_rate == totals["kept"] / 50
    assert greedy.points_for["hayya"] == totals["hayya"] / 100
    assert greedy.points_for["shkobbas"] == totals["made"] / 100
    assert greedy.points_against["shkobbas"] == totals["given"] / 100
    assert 0 < greedy.seconds_median <= greedy.seconds_p99


def test_the_cut_is_broken_down_by_card(baselines):
    assert baselines[0].standings[0].cut_keep_rates == {
        "diamonds": [1] * 10,
        "plain": [0] * 5 + [1] * 5,
    }


def test_only_the_solver_makes_no_mistake_in_the_last_deal():
    summary, _ = played("greedy:solver=true", "greedy", rounds=200)
    solver, greedy = summary.standings
    assert solver.last_deal_choices > 200
    assert solver.last_deal_mistake_rate == solver.last_deal_points_lost == 0
    # The two play alike until the last deal, so what one loses there is the other's margin.
    assert solver.margin == pytest.approx(greedy.last_deal_points_lost)
    assert solver.margin > 0


def test_two_different_partners_take_each_seat_equally_often():
    _, records = played("greedy+counter", "random", rules=Rules(players=4), rounds=40)
    assert Counter(record["players"].index("counter") for record in records) == dict.fromkeys(
        range(4), 10
    )
    for names in (record["players"] for record in records):
        assert names[names.index("counter") - 2] == "greedy"


def test_the_sequential_test_stops_each_pairing_once_it_is_clear():
    summary, records = played("greedy", "random", "greedy", rounds=10**6, sprt=SequentialTest(0.2))
    verdicts = [pairing.verdict for pairing in summary.pairings]
    assert verdicts == [Verdict.A_STRONGER, Verdict.CLOSE, Verdict.B_STRONGER]
    assert len(records) == summary.games < 1000
    assert not summary.partial


@pytest.mark.slow
def test_two_workers_play_the_same_games_as_one():
    settings = {"rounds": 300, "seed": 3, "sprt": SequentialTest(0.2)}
    (one, games), (two, same_games) = (
        played("random", "greedy", "counter", workers=workers, **settings) for workers in (1, 2)
    )
    assert (one.setup.workers, two.setup.workers) == (1, 2)
    assert one.pairings == two.pairings
    assert [each.rating for each in one.standings] == [each.rating for each in two.standings]
    assert games == same_games


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="threads are counted in /proc")
def test_a_worker_computes_in_one_thread(monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ORT_INTRA_OP_NUM_THREADS"):
        monkeypatch.setenv(name, "4")
    bot = f"py:{Path(__file__).with_name('thread_counter.py')}:ThreadCounter"
    tournament = Tournament([bot, "random"], rounds=2)
    referee = Referee(tournament.entrants, tournament.schedule, 10, False)
    with closing(Pool(referee, 1)) as pool:
        [(_, outcome)] = pool.imap([Fixture((0, 1), range(1))])
    assert outcome.totals.shuffles == 1


def test_what_is_kept_does_not_grow_with_the_rounds():
    def size(rounds):
        tournament = Tournament(["greedy", "greedy"], rounds=rounds)
        tournament.play(workers=1)
        return len(pickle.dumps(tournament))

    assert size(3000) < 1.01 * size(300)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_bots_failure_keeps_the_finished_games_and_leaves_no_process(tmp_path, workers):
    tournament, lines = Tournament([faulty_bot(tmp_path, "illegal", 700), "greedy"], rounds=200), []
    with pytest.raises(BotError, match="made an illegal move"):
        tournament.play(workers=workers, on_records=lines.append)
    assert_none_is_left(tmp_path)

    summary, records = summarise(tournament), "".join(lines).splitlines()
    assert summary.partial
    assert 32 <= summary.games == len(records) < 200
    assert all(replay_record(json.loads(record)).rounds[0].result for record in records)


def test_a_bot_that_is_edited_between_two_tournaments_plays_its_new_code(tmp_path):
    def first_move(index):
        bot.write_text(f"class Bot:\n    def choose(self, view): return view['legal'][{index}]\n")
        _, (game, _) = played(f"py:{bot}:Bot", "greedy", rounds=2)
        return game["rounds"][0]["cut"]["choice"]

    bot = tmp_path / "bot.py"
    assert [first_move(0), first_move(-1)] == ["keep", "throw"]


def test_a_files_digest_is_of_the_file_that_played(tmp_path):
    (bot := tmp_path / "bot.py").write_text("")
    tournament = Tournament([f"cmd:python {bot}", "pimc:worlds=2"], rounds=2)
    bot.write_text("changed later")
    (command,), (pimc,) = tournament.setups.values()
    assert command.sha256[str(bot)].startswith("e3b0c442")  # the empty file's
    assert pimc.settings == {"worlds": "2"}


def test_a_levels_digest_is_of_its_shipped_weights_even_beside_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hard").mkdir()
    Path("hard/weights.safetensors").write_text("")
    (hard,), (expert,), (own,) = Tournament(["hard", "expert", "./hard"], rounds=2).setups.values()
    shipped = {path.name: sha256(path.read_bytes()).hexdigest() for path in SHIPPED_FILES.values()}
    assert hard.sha256 == expert.sha256 == shipped
    assert own.sha256 == {"hard/weights.safetensors": sha256().hexdigest()}


def test_weights_that_change_before_a_worker_loads_them_are_refused(tmp_path):
    (weights := tmp_path / "mine.safetensors").write_bytes(SHIPPED_FILES[2].read_bytes())
    tournament = Tournament([weights, "random"], rounds=2)
    referee = Referee(tournament.entrants, tournament.schedule, 10, False)
    weights.write_bytes(SHIPPED_FILES[4].read_bytes())
    with pytest.raises(ShkobbaError, match="changed as the work began"):
        referee.run(Fixture((0, 1), range(1)))


def test_with_two_players_a_plus_in_a_classs_settings_is_text():
    entrant, _ = read_entrants(["py:a.py:Mix:of=greedy+counter", "random"], 2)
    assert [each.name for each in entrant.recipe.partners] == ["py:a.py:Mix:of=greedy+counter"]


@pytest.mark.parametrize(
    ("text", "name", "specs"),
    [
        ("pimc:worlds=8", "pimc:worlds=8", ("pimc:worlds=8",)),
        ("mine=pimc:worlds=8", "mine", ("pimc:worlds=8",)),
        ("pimc:milliseconds=1e+1", "pimc:milliseconds=1e+1", ("pimc:milliseconds=1e+1",)),
        ("pair=greedy+counter", "pair", ("greedy", "counter")),
        ("cmd:./c++bot --a=1", "cmd:./c++bot --a=1", ("cmd:./c++bot --a=1",)),
        ("x=cmd:./c++bot + greedy", "x", ("cmd:./c++bot", "greedy")),
        ("py:c++/a.py:A:x=1+2", "py:c++/a.py:A:x=1+2", ("py:c++/a.py:A:x=1+2",)),
        ("x=py:a.py:A:to=b/c=d+hard", "x", ("py:a.py:A:to=b/c=d", "hard")),
        ("lr=1+2:solver=true", "lr=1+2:solver=true", ("lr=1+2:solver=true",)),
        ("x=lr=1+2+greedy", "x", ("lr=1+2", "greedy")),
        (Path("hard"), "./hard", ("./hard",)),
        ("random", "random #2", ("random",)),
    ],
)
def test_names_and_partners_are_read(text, name, specs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("lr=1+2", "hard"):
        Path(folder).mkdir()
    _, entrant = read_entrants(["random", text], 4)
    assert (entrant.name, tuple(each.name for each in entrant.recipe.partners)) == (name, specs)


@pytest.mark.parametrize(
    ("agents", "reason"),
    [
        (["greedy"], "from 2 to 64 agents"),
        ("greedy", "as a list"),
        (["greedy+counter", "random"], "Partners need four players"),
        (["greedy+counter+pimc", "random"], "two seats at most"),
        (["x=gredy", "random"], 'Did you mean "greedy"'),
    ],
)
def test_a_wrong_field_is_refused(agents, reason):
    with pytest.raises(ShkobbaError, match=reason):
        Tournament(agents, rounds=2)


def test_equal_ratings_are_ranked_by_margin():
    tournament = Tournament(["greedy", "counter"], rounds=2)
    tournament.play(workers=1)
    first, second = summarise(tournament).standings
    assert first.rating.mean == pytest.approx(second.rating.mean)
    assert (first.rank, first.name, first.margin > 0) == (1, "counter", True)
