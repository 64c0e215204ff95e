"""`shkobba replay`: check, show and grade recorded games."""

import json
import sys
from collections import defaultdict
from contextlib import ExitStack, closing
from typing import Annotated

import typer
from typer import Option

from shkobba_app.options import (
    AsJson,
    Players,
    RuleSettings,
    Seed,
    Target,
    count_option,
    given_rules,
)


def replay(
    file: Annotated[
        str, typer.Argument(metavar="RECORD_FILE", help="JSON Lines; - is standard input.")
    ],
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help="Grade the moves by this agent.")
    ] = None,
    game: Annotated[
        int | None, count_option(least=1, help="Show only the file's Nth game.")
    ] = None,
    show_all: Annotated[bool, Option("--all", help="Show every game, not only the first.")] = False,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Report each faulty record, and go on to the next.")
    ] = False,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Check, show and grade recorded games.

    Where a record leaves a rule out, it is as given here, or else as in the agent's export.
    """
    from shkobba_agents.loading.house_rules import rules_for
    from shkobba_agents.loading.recipes import load_agent
    from shkobba_app.terminal.replay_display import game_as_data, game_tables, report_cards
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.formats.json_input import file_name, json_lines
    from shkobba_env.system.text import printable
    from shkobba_eval.display.terminal import console
    from shkobba_eval.judge import Judge
    from shkobba_eval.records.grading import ReportCard, grade
    from shkobba_eval.records.replay import replay_line

    terminal, name = console(), file_name(file)
    house = rules_for([agent] if agent else [], given_rules(players, target, rule))
    cards: dict[str, ReportCard] = defaultdict(ReportCard)
    number = checked = moves = faulty = 0
    with ExitStack() as stack:
        judge = Judge(stack.enter_context(closing(load_agent(agent)))) if agent else None
        for number, (line, text) in enumerate(json_lines(file), 1):
            if game and number < game:
                continue
            try:
                replayed = replay_line(file, line, text, house)
            except ShkobbaError as error:
                if game or not keep_going:
                    raise
                print(printable(str(error)), file=sys.stderr)
                faulty += 1
                continue

            grades = None
            if judge:
                grades = grade(replayed, judge, seed)
                for turn, given in zip(replayed.turns(), grades, strict=True):
                    if given:
                        cards[turn.player].add(given)
            if as_json:
                print(json.dumps({"game": number} | game_as_data(replayed, grades)))
            elif show_all or not checked:
                terminal.print(*game_tables(number, replayed, grades), sep="\n")
            checked, moves = checked + 1, moves + len(replayed.arrays.moves)
            if game:
                break

    if not checked and not faulty:
        raise ShkobbaError(f"there is no game {game or 1} in {name}: it holds {number}.")
    if checked and not as_json:
        if cards:
            terminal.print(report_cards(cards))
        games = "1 game" if checked == 1 else f"{checked:,} games"
        terminal.print(f"Checked {games}: all {moves:,} moves are legal.")
        if checked > 1 and not show_all:
            terminal.print("Only the first is shown. --game N shows another, and --all each.")
    if faulty:
        raise ShkobbaError(f"{faulty:,} of the {number:,} records in {name} are faulty.")
