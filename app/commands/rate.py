"""`shkobba rate`: the error rate of an agent, or of each player in a file of game records."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from shkobba_app.options import (
    AsJson,
    MoveTimeout,
    Players,
    RuleSettings,
    Seed,
    Target,
    Workers,
    count_option,
    refuse_given,
    rules_from,
)

if TYPE_CHECKING:
    from shkobba_eval.yardsticks.rating import Ratings

DEFAULT_ROUNDS = {2: 600, 4: 200}
"""By the number of players."""

_AGENT_SUFFIXES, _RECORD_SUFFIXES = (".safetensors", ".onnx"), (".jsonl", ".ndjson", ".json")


def rate(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="AGENT_OR_RECORDS",
            help="An agent spec, or a file of game records; - is standard input.",
        ),
    ],
    rounds: Annotated[
        int | None,
        count_option(
            least=1,
            help="The rounds to rate. [default: all that are recorded; for an agent 600, or 200 "
            "with four players]",
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--player", metavar="NAME", help="Rate only this recorded player. Repeatable."),
    ] = None,
    views: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the views of the costliest moves, for shkobba hint."),
    ] = None,
    worlds: Annotated[int, count_option(help="Samples of the hidden cards for each move.")] = 288,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
    workers: Workers = None,
    move_timeout: MoveTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Measure the points that a player loses a round against a deep search."""
    from shkobba_app.terminal import yardsticks as display
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.inputs import path_of
    from shkobba_eval.schedule import Schedule
    from shkobba_eval.yardsticks.rating import RecordRating, rate_agent
    from shkobba_eval.yardsticks.subject import Subject

    about: dict[str, Any]
    if is_agent := not _names_records(subject):
        refuse_given({"--player": names or None}, "is for a file of game records")
        rules = rules_from(players, target, rule)
        rounds = rounds or DEFAULT_ROUNDS[rules.players]
        schedule = Schedule.of(rules, rounds, None, seed)
        results = rate_agent(Subject(subject, move_timeout), schedule, worlds, workers)
        about = {"agent": subject, "rules": rules.to_dict()}
    else:
        options = {"--players": players, "--target": target, "--rule": rule or None}
        refuse_given(
            options | {"--move-timeout": move_timeout},
            "is for an agent. Game records carry their own rules, and --player NAME picks a player",
        )
        with Progress("Checking the records"):
            records = RecordRating(subject, rounds, names or ())
        rounds, results = records.rounds, records.rate(worlds, seed, workers)
        about = {"records": subject}

    folder = views and _empty_folder(path_of(views))
    with display.followed(results, rounds) as ratings:
        files: dict[str, list[Path]] = {}
        try:
            if folder:
                files = _write_views(ratings, folder)
        finally:  # A full disk must not cost the figures.
            about |= {"partial": ratings.rounds < rounds, "seed": seed, "worlds": worlds}
            if as_json:
                by_name = display.ratings_as_data(ratings, files, recorded=not is_agent)
                found = by_name[subject] if is_agent else {"players": by_name}
                display.show_json(about | {"rounds": ratings.rounds} | found)
            else:
                display.show(display.ratings(ratings, rounds, files, recorded=not is_agent))


def _names_records(text: str) -> bool:
    """An agent's name comes before a file of that name, as in every spec."""
    from shkobba_agents.specs import NAMED_AGENTS
    from shkobba_env.formats.json_input import STANDARD_INPUT
    from shkobba_env.inputs import path_of

    path, word = path_of(text), text.strip().lower()
    if word in NAMED_AGENTS or word.startswith(("py:", "cmd:")) or os.path.isdir(path):  # noqa: PTH112
        return False
    if os.path.exists(path):  # noqa: PTH110 (A name may be too long for a path.)
        return not word.endswith(_AGENT_SUFFIXES)
    return text == STANDARD_INPUT or word.endswith(_RECORD_SUFFIXES)


def _empty_folder(folder: Path) -> Path:
    from shkobba_env.errors import ShkobbaError, attempt
    from shkobba_env.system.files import prepare_folder

    with attempt(f"write the views to {folder}"):
        prepare_folder(folder)
        if any(folder.iterdir()):
            raise ShkobbaError(f"{folder} is not empty. Give --views a new or empty folder.")
    return folder


def _write_views(ratings: "Ratings", folder: Path) -> dict[str, list[Path]]:
    """Write each player's costliest moves. The files are numbered, since a name may be any text."""
    from shkobba_env.errors import attempt
    from shkobba_env.system.files import replace_files

    files: dict[str, list[Path]] = {name: [] for name in ratings.players}
    contents: dict[Path, bytes] = {}
    for name, error_rate in ratings.players.items():
        for move in error_rate.costliest:
            files[name].append(folder / f"{len(contents) + 1}.json")
            contents[files[name][-1]] = json.dumps(move.view).encode() + b"\n"
    with attempt(f"write the views to {folder}"):
        replace_files(contents)
    return files
