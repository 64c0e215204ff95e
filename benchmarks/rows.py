"""The benchmark's rows: what is measured, and beside what."""

from typing import NamedTuple

_PLAYING, _TRAINING = "benchmarks.playing", "benchmarks.training"
_AGENTS, _TOURNAMENTS = "benchmarks.agents", "benchmarks.tournaments"
_SOLVING = "benchmarks.solving"
_SEARCHING, _SERVING = "benchmarks.searching", "benchmarks.serving"


class Figure(NamedTuple):
    """One of the figures that a function returns. Each function runs once, in a new process."""

    label: str
    function: str
    key: str = "speed"
    cores: int = 1
    optional: str | None = None  # a package that no extra installs; without it, there is a note


class Row(NamedTuple):
    """One line of results."""

    name: str
    unit: str
    ours: Figure
    peer: Figure | None = None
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
        needs="pyspiel",
    ),
    Row("compact", "moves/s", _COMPACT, _BATCH),
    Row(
        "pgx",
        "moves/s",
        _COMPACT,
        Figure("Pgx's leduc_holdem", f"{_PLAYING}:pgx_leduc_holdem", optional="pgx"),
    ),
    Row(
        "threads",
        "moves/s",
        Figure("BatchEnv.step, two threads", f"{_PLAYING}:two_threads", cores=2),
        Figure("two processes", f"{_PLAYING}:two_processes", cores=2),
    ),
    *(
        Row(
            "scaling",
            unit,
            Figure("10,240 games", f"{_PLAYING}:batch_costs", f"large_{cost}"),
            Figure("1,024 games", f"{_PLAYING}:batch_costs", f"small_{cost}"),
        )
        for cost, unit in (("time", "ms a step"), ("memory", "MB"))
    ),
    Row(
        "pettingzoo",
        "moves/s",
        Figure("PettingZoo loop", f"{_PLAYING}:aec_env"),
        Figure("PettingZoo's tic-tac-toe", f"{_PLAYING}:tic_tac_toe"),
        needs="pygame",
    ),
    Row("start", "s", Figure("Import to first move", f"{_PLAYING}:first_move", "seconds")),
    Row(
        "ismcts",
        "simulations/s",
        Figure("ISMCTS", f"{_SEARCHING}:ismcts"),
        Figure("OpenSpiel's ISMCTS on hearts", f"{_SEARCHING}:hearts_ismcts"),
        needs="pyspiel",
    ),
    Row(
        "search",
        "rollouts/s",
        Figure("Flat Monte Carlo from Python", f"{_SEARCHING}:flat_monte_carlo"),
        Figure("OpenSpiel's hearts from Python", f"{_SEARCHING}:hearts_rollouts"),
        needs="pyspiel",
    ),
    Row(
        "solver",
        "turns/s",
        Figure("CFR+ on the fifth deal", f"{_SOLVING}:fifth_deal_cfr"),
        Figure("OpenSpiel's C++ CFR+ on leduc_poker", f"{_SOLVING}:leduc_cfr"),
        needs="pyspiel",
    ),
    Row("solver", "s", Figure("A position to 0.001", f"{_SOLVING}:solved_positions", "seconds")),
    Row("solver", "MB", Figure("The solver's peak", f"{_SOLVING}:solved_positions", "megabytes")),
    Row("choose", "ms", Figure("hard.choose", f"{_AGENTS}:hard_choice", "milliseconds")),
    Row("rollouts", "ms a choice", Figure("Rollouts in 256 worlds", f"{_AGENTS}:rollouts", "few")),
    Row(
        "rollouts",
        "ms a choice",
        Figure("Rollouts in 2,560 worlds", f"{_AGENTS}:rollouts", "many"),
        Figure("in 256 worlds", f"{_AGENTS}:rollouts", "few"),
    ),
    Row(
        "server",
        "lines/s",
        Figure("shkobba bot hard, lines waiting", f"{_SERVING}:served_lines", "all_at_once"),
        Figure("one line at a time", f"{_SERVING}:served_lines", "one_by_one"),
    ),
    Row(
        "hint",
        "s",
        Figure("shkobba hint", f"{_AGENTS}:warm_hint", "seconds"),
        Figure("importing torch", f"{_AGENTS}:torch_import", "seconds"),
    ),
    Row("hint", "MB", Figure("shkobba hint's peak", f"{_AGENTS}:warm_hint", "megabytes")),
    Row("cold", "s", Figure("shkobba hint, nothing compiled", f"{_AGENTS}:cold_hint", "seconds")),
    Row(
        "tournament",
        "CPU s",
        _tournament("A tournament", "tournament_cpu_seconds"),
        _tournament("its bare games", "bare_playouts_cpu_seconds"),
    ),
    Row(
        "tournament",
        "MB",
        _tournament("A tournament's peak", "peak_megabytes"),
        _tournament("with a tenth of the rounds", "peak_megabytes_for_a_tenth"),
    ),
    Row(
        "tournament",
        "s",
        _tournament("A tournament, two workers", "two_workers_seconds"),
        _tournament("one worker", "one_worker_seconds"),
    ),
    Row(
        "ppo",
        "moves/s",
        _PPO,
        Figure("sb3-contrib's MaskablePPO", f"{_TRAINING}:maskable_ppo"),
        needs="sb3_contrib",
    ),
    Row("lookahead", "moves/s", Figure("PPO on features 1", f"{_TRAINING}:with_lookahead"), _PPO),
    Row(
        "observations",
        "moves/s",
        Figure("PPO on observations", f"{_TRAINING}:on_observations"),
        Figure("MaskablePPO with the same layers", f"{_TRAINING}:maskable_ppo_with_our_layers"),
        needs="sb3_contrib",
    ),
    Row("workers", "moves/s", _TWO_WORKERS, Figure("one worker", f"{_TRAINING}:with_playouts")),
    Row(
        "sharing",
        "moves/s",
        _TWO_WORKERS,
        Figure("two separate runs", f"{_TRAINING}:two_separate_runs", cores=2),
    ),
    Row(
        "gloo", "moves/s", _TWO_WORKERS, Figure("over gloo", f"{_TRAINING}:two_over_gloo", cores=2)
    ),
    Row(
        "learning",
        "s",
        Figure("Training to +0.30 against counter", f"{_TRAINING}:time_to_margin", "seconds"),
    ),
    Row(
        "memory",
        "MB",
        Figure("Quickstart's peak", f"{_TRAINING}:quickstart_memory", "peak"),
        needs="psutil",
    ),
    Row(
        "memory",
        "MB",
        Figure("Quickstart's last quarter", f"{_TRAINING}:quickstart_memory", "late"),
        Figure("its second quarter", f"{_TRAINING}:quickstart_memory", "early"),
        needs="psutil",
    ),
)
NAMES = tuple(dict.fromkeys(row.name for row in ROWS))
