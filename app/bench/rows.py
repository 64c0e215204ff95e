"""The benchmark's rows: what is measured, beside what, and against which target."""

from typing import NamedTuple

_PLAYING, _TRAINING = "shkobba_app.bench.playing", "shkobba_app.bench.training"
_AGENTS, _TOURNAMENTS = "shkobba_app.bench.agents", "shkobba_app.bench.tournaments"
_SEARCHING, _SERVING = "shkobba_app.bench.searching", "shkobba_app.bench.serving"


class Figure(NamedTuple):
    """One of the figures that a function returns. Each function runs once, in a new process."""

    label: str
    function: str
    key: str = "speed"
    cores: int = 1
    optional: str | None = None  # a package that no extra installs; without it, there is a note


class Row(NamedTuple):
    """One line of results. Its target is for the ratio to the peer, or without one for ours."""

    name: str
    unit: str
    ours: Figure
    peer: Figure | None
    target: float
    at_least: bool = True
    needs: str | None = None  # a module of the `bench` extra


_BATCH = Figure("BatchEnv.step", f"{_PLAYING}:batch_env")
_COMPACT = Figure("BatchEnv.step, compact", f"{_PLAYING}:compact_batch")
_PPO = Figure("PPO, one worker", f"{_TRAINING}:one_worker")
_TWO_WORKERS = Figure("PPO, two workers", f"{_TRAINING}:two_workers", cores=2)


def _tournament(label: str, key: str) -> Figure:
    return Figure(label, f"{_TOURNAMENTS}:tournament_costs", key, cores=2)


ROWS = (
    Row(
        "batch",
        "moves/s",
        _BATCH,
        Figure("OpenSpiel's leduc_poker", f"{_PLAYING}:leduc_poker"),
        target=10,
        needs="pyspiel",
    ),
    Row("compact", "moves/s", _COMPACT, _BATCH, target=1.6),
    Row(
        "pgx",
        "moves/s",
        _COMPACT,
        Figure("Pgx's leduc_holdem", f"{_PLAYING}:pgx_leduc_holdem", optional="pgx"),
        target=5.9,
    ),
    Row(
        "threads",
        "moves/s",
        Figure("BatchEnv.step, two threads", f"{_PLAYING}:two_threads", cores=2),
        Figure("two processes", f"{_PLAYING}:two_processes", cores=2),
        target=0.9,
    ),
    *(
        Row(
            "scaling",
            unit,
            Figure("10,240 games", f"{_PLAYING}:batch_costs", f"large_{cost}"),
            Figure("1,024 games", f"{_PLAYING}:batch_costs", f"small_{cost}"),
            target=12,
            at_least=False,
        )
        for cost, unit in (("time", "ms a step"), ("memory", "MB"))
    ),
    Row(
        "pettingzoo",
        "moves/s",
        Figure("PettingZoo loop", f"{_PLAYING}:aec_env"),
        Figure("PettingZoo's tic-tac-toe", f"{_PLAYING}:tic_tac_toe"),
        target=3,
        needs="pygame",
    ),
    Row(
        "start",
        "s",
        Figure("Import to first move", f"{_PLAYING}:first_move", "seconds"),
        None,
        target=1.5,
        at_least=False,
    ),
    Row(
        "ismcts",
        "simulations/s",
        Figure("ISMCTS", f"{_SEARCHING}:ismcts"),
        Figure("OpenSpiel's ISMCTS on hearts", f"{_SEARCHING}:hearts_ismcts"),
        target=5,
        needs="pyspiel",
    ),
    Row(
        "search",
        "rollouts/s",
        Figure("Flat Monte Carlo from Python", f"{_SEARCHING}:flat_monte_carlo"),
        Figure("OpenSpiel's hearts from Python", f"{_SEARCHING}:hearts_rollouts"),
        target=5,
        needs="pyspiel",
    ),
    Row(
        "choose",
        "ms",
        Figure("hard.choose", f"{_AGENTS}:hard_choice", "milliseconds"),
        None,
        target=0.34,
        at_least=False,
    ),
    Row(
        "rollouts",
        "ms a choice",
        Figure("Rollouts in 256 worlds", f"{_AGENTS}:rollouts", "few"),
        None,
        target=4.5,
        at_least=False,
    ),
    Row(
        "rollouts",
        "ms a choice",
        Figure("Rollouts in 2,560 worlds", f"{_AGENTS}:rollouts", "many"),
        Figure("in 256 worlds", f"{_AGENTS}:rollouts", "few"),
        target=12,
        at_least=False,
    ),
    Row(
        "server",
        "lines/s",
        Figure("shkobba bot hard, lines waiting", f"{_SERVING}:served_lines", "all_at_once"),
        Figure("one line at a time", f"{_SERVING}:served_lines", "one_by_one"),
        target=2,
    ),
    Row(
        "hint",
        "s",
        Figure("shkobba hint", f"{_AGENTS}:warm_hint", "seconds"),
        Figure("importing torch", f"{_AGENTS}:torch_import", "seconds"),
        target=1,
        at_least=False,
    ),
    Row(
        "hint",
        "MB",
        Figure("shkobba hint's peak", f"{_AGENTS}:warm_hint", "megabytes"),
        None,
        target=200,
        at_least=False,
    ),
    Row(
        "cold",
        "s",
        Figure("shkobba hint, nothing compiled", f"{_AGENTS}:cold_hint", "seconds"),
        None,
        target=12.5,
        at_least=False,
    ),
    Row(
        "tournament",
        "CPU s",
        _tournament("A tournament", "tournament_cpu_seconds"),
        _tournament("its bare games", "bare_playouts_cpu_seconds"),
        target=1.5,
        at_least=False,
    ),
    Row(
        "tournament",
        "MB",
        _tournament("A tournament's peak", "peak_megabytes"),
        _tournament("with a tenth of the rounds", "peak_megabytes_for_a_tenth"),
        target=1.1,
        at_least=False,
    ),
    Row(
        "tournament",
        "s",
        _tournament("A tournament, two workers", "two_workers_seconds"),
        _tournament("one worker", "one_worker_seconds"),
        target=0.7,
        at_least=False,
    ),
    Row(
        "ppo",
        "moves/s",
        _PPO,
        Figure("sb3-contrib's MaskablePPO", f"{_TRAINING}:maskable_ppo"),
        target=25,
        needs="sb3_contrib",
    ),
    Row(
        "observations",
        "moves/s",
        Figure("PPO on observations", f"{_TRAINING}:on_observations"),
        Figure("MaskablePPO with the same layers", f"{_TRAINING}:maskable_ppo_with_our_layers"),
        target=25,
        needs="sb3_contrib",
    ),
    Row("workers", "moves/s", _TWO_WORKERS, _PPO, target=1.7),
    Row(
        "sharing",
        "moves/s",
        _TWO_WORKERS,
        Figure("two separate runs", f"{_TRAINING}:two_separate_runs", cores=2),
        target=0.9,
    ),
    Row(
        "learning",
        "s",
        Figure("Training to +0.30 against counter", f"{_TRAINING}:time_to_margin", "seconds"),
        None,
        target=30,
        at_least=False,
    ),
    Row(
        "memory",
        "MB",
        Figure("Quickstart's peak", f"{_TRAINING}:quickstart_memory", "peak"),
        None,
        target=1500,
        at_least=False,
        needs="psutil",
    ),
    Row(
        "memory",
        "MB",
        Figure("Quickstart's last quarter", f"{_TRAINING}:quickstart_memory", "late"),
        Figure("its second quarter", f"{_TRAINING}:quickstart_memory", "early"),
        target=1.1,
        at_least=False,
        needs="psutil",
    ),
)
NAMES = tuple(dict.fromkeys(row.name for row in ROWS))
