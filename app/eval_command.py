"""`shkobba eval`: play agents against each other."""

from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Seed, Target, rules_from


def evaluate(
    a: str,
    b: str,
    rounds: Annotated[int | None, typer.Option(help="Play this many single rounds.")] = None,
    matches: Annotated[int | None, typer.Option(help="Play this many whole matches.")] = None,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
) -> None:
    """Play agents against each other on duplicate deals."""
    from shkobba_agents.specs import load_agent
    from shkobba_eval.duel import duel

    if rounds is None and matches is None:
        rounds = 2000
    rules = rules_from(players, target, rule)
    result = duel(
        load_agent(a), load_agent(b), rules=rules, rounds=rounds, matches=matches, seed=seed
    )
    print(f"margin    {result.margin}\nwin rate  {result.win_rate:.1%}")
    for name, (own, other) in result.points.items():
        print(f"{name:14}{own:.3f}  {other:.3f}")
