"""The figures for batches and for search from Python count the work that is really done."""

import pytest

from benchmarks import playing, searching
from shkobba_env import BatchEnv


@pytest.mark.parametrize(
    ("measure", "method", "compact", "threads"),
    [
        (playing.batch_env, "step", False, 1),
        (playing.compact_batch, "step", True, 1),
        (playing.two_threads, "step", True, 2),
        (searching.flat_monte_carlo, "play_out", True, 1),
    ],
)
def test_a_unit_of_work_is_one_game_of_one_call(measure, method, compact, threads, monkeypatch):
    real, games = getattr(BatchEnv, method), []

    def counted(batch, *arguments):
        assert (batch.compact, batch.threads) == (compact, threads)
        games.append(batch.num_games)
        return real(batch, *arguments)

    monkeypatch.setattr(BatchEnv, method, counted)
    monkeypatch.setattr(playing, "GAMES_A_CORE", 8)
    for module in (playing, searching):
        monkeypatch.setattr(module, "speed_of", lambda work, _: work())
    assert measure(0) == sum(games) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("measure", "needs"),
    [
        (playing.two_processes, "shkobba_env"),
        (playing.pgx_leduc_holdem, "pgx"),
        (searching.hearts_rollouts, "pyspiel"),
    ],
)
def test_a_peers_figure_can_be_taken(measure, needs):
    pytest.importorskip(needs)
    assert measure(0.001)["speed"] > 0
