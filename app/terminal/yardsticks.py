"""The progress and the results of best responses and of error rates."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shkobba_app.terminal.console import console, pasteable, printable, table
from shkobba_app.terminal.failures import termination_as_interrupt
from shkobba_app.terminal.move_display import coloured
from shkobba_app.terminal.progress import Progress
from shkobba_app.terminal.streams import tell
from shkobba_env.formats.notation import face_of
from shkobba_env.rules import Rules
from shkobba_env.system.output import prints_to_stderr
from shkobba_eval.plain_data import plain
from shkobba_eval.reports.wording import MISSING, cells, number, other_options
from shkobba_eval.schedule import Schedule
from shkobba_eval.yardsticks.error_rates import CostlyMove, ErrorRate
from shkobba_eval.yardsticks.exact import DRAWS, ExactExploitation
from shkobba_eval.yardsticks.exploiting import BASE, Exploitation
from shkobba_eval.yardsticks.rating import OPPONENT, Ratings

Results = TypeVar("Results", Exploitation, ExactExploitation, Ratings)
ViewFiles: TypeAlias = Mapping[str, Sequence[Path]]
"""By player, the files of the costliest moves, if they were written."""

_PLAYERS_IN_DETAIL = 4
_FEWEST_ROUNDS = 60
"""Below this, a few large gains decide a margin, and its interval cannot be trusted."""

_RESULTS = {"margin": "result", "luck": "luck of the cards", "skill": "result without luck"}


@contextmanager
def followed(
    results: Generator[Results, None, None],
    rounds: int,
    figure: Callable[[Results], str] | None = None,
    unit: str = "rounds",
) -> Iterator[Results]:
    """Show a measurement's progress, and then give its results.

    If Ctrl-C or an error stops it, the block still gets the results so far, and then that goes on.
    """
    latest = None
    try:
        with (
            termination_as_interrupt(),
            prints_to_stderr(),
            Progress(f"0 of {rounds:,} {unit}") as progress,
            closing(results),
        ):
            for latest in results:
                so_far = f", {figure(latest)}" if figure and latest.rounds >= _FEWEST_ROUNDS else ""
                progress.update(
                    f"{latest.rounds:,} of {rounds:,} {unit}{so_far}", latest.rounds, rounds
                )
    except KeyboardInterrupt:
        tell(f"Interrupted after {latest.rounds if latest else 0:,} {unit}.")
        raise
    finally:
        if latest is not None:
            yield latest


def show(parts: Iterable[RenderableType]) -> None:
    terminal = console()
    for part in parts:  # A plain string holds a command, which must stay on one line.
        terminal.print(part, soft_wrap=isinstance(part, str))


def show_json(data: Mapping[str, Any]) -> None:
    print(json.dumps(plain(data), indent=2))


def exploitation(
    agent: str, result: Exploitation, schedule: Schedule, worlds: int
) -> Iterator[RenderableType]:
    rules, name, margin = schedule.rules, printable(agent), result.margin
    yield from _warning_if_partial(result.rounds, 2 * schedule.shuffles)
    played = f"{result.rounds:,} rounds on duplicate shuffles, {rules.players} players"
    conditions = played, *other_options(rules), f"{worlds:,} worlds", f"seed {schedule.seed}"
    yield Text(", ".join(conditions), "dim")
    rows = table(f"against {agent}", "points a round", "95% interval")
    rows.add_row(f"{BASE}, without search", *cells(result.base))
    rows.add_row("what the search adds", *cells(result.gain))
    rows.add_row("the best response", *cells(margin), style="bold")
    yield rows
    if result.rounds < _FEWEST_ROUNDS:
        verdict = f"These are too few rounds for a bound. Play at least {_FEWEST_ROUNDS}."
    elif margin.low > 0:
        verdict = f"So {name} can be exploited for at least {margin.low:.3f} points a round."
    else:
        verdict = "It found no clear weakness. More rounds or more worlds still might."
    yield Text(verdict, "bold")


def exploitation_as_data(result: Exploitation) -> dict[str, Any]:
    return {
        "rounds": result.rounds,
        "margin": result.margin,
        "base": BASE,
        "base_margin": result.base,
        "gain": result.gain,
        "played_margin": result.played,
    }


def exact_exploitation(
    agent: str, result: ExactExploitation, positions: int
) -> Iterator[RenderableType]:
    yield from _warning_if_partial(result.rounds, positions, "positions")
    solved = f"{result.rounds:,} position{'s' * (result.rounds != 1)}"
    yield Text(f"The fifth deal, solved from {solved}, with the last deal played perfectly", "dim")
    rows = table(f"against {agent}", "points a round", "95% interval")
    rows.add_row("the equilibrium wins", *cells(result.loss, ".4f"))
    rows.add_row("a best response wins", *cells(result.exploitability, ".4f"), style="bold")
    yield rows
    if not result.is_exact:
        yield Text(
            f"This agent chooses at random, so its chances were estimated from {DRAWS} moves at "
            "each turn. That overstates what a best response wins.",
            "yellow",
        )


def exact_as_data(result: ExactExploitation) -> dict[str, Any]:
    figures = "exploitability", "loss", "value"
    return {
        "exploitability": result.exploitability,
        "loss": result.loss,
        "exact": result.is_exact,
        "positions": [{key: getattr(each, key) for key in figures} for each in result.positions],
    }


def ratings(
    found: Ratings, rounds: int, files: ViewFiles, *, recorded: bool
) -> Iterator[RenderableType]:
    players = dict(sorted(found.players.items(), key=lambda item: -item[1].rounds))
    yield from _warning_if_partial(found.rounds, rounds)
    where = "from the records" if recorded else f"on duplicate shuffles against {OPPONENT}"
    yield Text(f"{found.rounds:,} round{'s' * (found.rounds != 1)} {where}", "dim")
    losses = table(
        "player", "nearest level", "points lost a round", "95% interval", "rounds", left=2
    )
    for name, rate in players.items():
        row = rate.nearest_level or MISSING, *cells(rate.loss, ".3f"), f"{rate.rounds:,}"
        losses.add_row(printable(name), *row)
    yield losses
    if finished := {name: rate for name, rate in players.items() if rate.results.size}:
        yield _results(finished)
    for name, rate in list(players.items())[:_PLAYERS_IN_DETAIL]:
        yield from _details(printable(name), rate, files.get(name, ()), recorded)
    if len(players) > _PLAYERS_IN_DETAIL:
        yield Text("For another player's details, give --player NAME or --json.", "dim")
    if first := next((path for paths in files.values() for path in paths), None):
        yield f"To see a move's values: {pasteable('shkobba', 'hint', first, '--agent', 'expert')}"
    elif any(rate.costliest for rate in players.values()):
        yield Text("--views DIR writes the costliest moves as files for shkobba hint.", "dim")


def ratings_as_data(found: Ratings, files: ViewFiles, *, recorded: bool) -> dict[str, Any]:
    """By name, all that is known of each player."""
    by_name = {}
    for name, rate in found.players.items():
        paths: Sequence[Path | None] = files.get(name) or [None] * len(rate.costliest)
        by_name[name] = {
            "rounds": rate.rounds,
            "loss": rate.loss,
            "by_deal": {deal: {"loss": loss} for deal, loss in rate.by_deal.items()},
            "nearest_level": rate.nearest_level,
            "level_losses": rate.level_losses,
            "judge_too_weak": rate.judge_too_weak,
            "caveats": rate.caveats,
            **(_results_as_data(rate) if recorded else {}),
            "costliest": [
                _move_as_data(move, path, recorded)
                for move, path in zip(rate.costliest, paths, strict=True)
            ],
        }
    return by_name


def _results(players: Mapping[str, ErrorRate]) -> Table:
    rows = table("player", "a round", "points", "95% interval", left=2)
    for name, rate in players.items():
        for key, words in _RESULTS.items():
            row = printable(name) * (key == "margin"), words, *cells(rate.results[key])
            rows.add_row(*row, style="bold" if key == "skill" else None)
    return rows


def _details(
    name: str, rate: ErrorRate, files: Sequence[Path], recorded: bool
) -> Iterator[RenderableType]:
    yield Text(name, "bold")
    if rate.nearest_level:
        deals = table("deal", "lost a round", "95% interval")
        for deal, loss in rate.by_deal.items():
            deals.add_row(deal, *cells(loss, ".3f"))
        yield deals
    if rate.costliest:
        yield _costliest(rate.costliest, files, recorded)
    if rate.nearest_level:
        levels = (f"{level} {number(loss, '.2f')}" for level, loss in rate.level_losses.items())
        yield Text(f"On the same turns, the levels would lose: {', '.join(levels)}.")
    yield from (Text(caveat, "yellow") for caveat in rate.caveats)
    yield Text()


def _costliest(moves: Sequence[CostlyMove], files: Sequence[Path], recorded: bool) -> Table:
    rows = table("costliest moves", "cards", "move", "loss", left=3)
    for place, move in enumerate(moves):
        view, rules = move.view, Rules.from_dict(move.view["rules"])
        where = [f"line {move.line:,}, round {move.round}"] * recorded
        where += ["the cut" if move.deal == "cut" else f"deal {move.deal}"]
        where[-1] += f", {files[place].name}" if files else ""
        shown = {"hand": view["hand"], "table": view["table"]}
        if move.deal == "cut":
            shown = {"cut": [view["cut"]["card"]]}
        cards = (" ".join([key, *(face_of(c, rules) for c in each)]) for key, each in shown.items())
        played = f"played {move.played.pretty(rules)}\nbetter {move.best.pretty(rules)}"
        row = coloured("\n".join(cards)), coloured(played), number(move.loss, ".2f")
        rows.add_row("\n".join(where), *row, end_section=True)
    return rows


def _results_as_data(rate: ErrorRate) -> dict[str, Any]:
    return {
        "finished_rounds": rate.results.size,
        "margin": rate.results["margin"],
        "luck": rate.results["luck"],
        "margin_without_luck": rate.results["skill"],
    }


def _move_as_data(move: CostlyMove, path: Path | None, recorded: bool) -> dict[str, Any]:
    return {
        "loss": move.loss,
        "played": str(move.played),
        "best": str(move.best),
        **({"line": move.line, "round": move.round} if recorded else {}),
        "deal": move.deal,
        **({"file": str(path)} if path else {}),
        "view": move.view,
    }


def _warning_if_partial(done: int, rounds: int, unit: str = "rounds") -> Iterator[Text]:
    if done < rounds:
        yield Text(f"PARTIAL RESULTS: stopped before all {rounds:,} {unit}.", "bold yellow")
