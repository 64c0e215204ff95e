"""make bench ARGS="review {strength,ranks,quick,blunders} [--players 4] [--size MATCHES]"

The figures of a review, and of a player's strength on the dial. The tests take some of them on a
small sample. `strength` checks the present SHARE_OF_HARD, and ends with the one that fits best.
"""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
import psutil

from benchmarks.levels import main
from shkobba_agents import load_agent
from shkobba_agents.candidates import join
from shkobba_agents.loading.levels import HARD
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_agents.review import Evidence, Gauge
from shkobba_env import Rules
from shkobba_eval import Tournament, duel, rate
from shkobba_eval.batches import DuelBatch
from shkobba_eval.judge import Judge
from shkobba_eval.records.grading import grade
from shkobba_eval.records.replay import replay_record
from shkobba_eval.schedule import Schedule

SEED = 2061
OPPONENT = "medium:solver=exact,endgame=0"

_IN_A_PAGE = """
(async () => {
  const [bot, reviews] = [Linked.createBot(), []];
  for (const record of RECORDS) {
    let [drawn, gap] = [performance.now(), 0];
    const timer = setInterval(() => {
      gap = Math.max(gap, performance.now() - drawn);
      drawn = performance.now();
    });
    const started = performance.now();
    const { moves } = await bot.review(record, { seat: "weak" });
    reviews.push({ moves, milliseconds: performance.now() - started, gap });
    clearInterval(timer);
  }
  print(JSON.stringify(reviews));
})();
"""


def evidence_by_match(spec: str, rules: Rules, matches: int, seed: int = SEED) -> list[Evidence]:
    """Of one player: with four, the first seat of the side."""
    schedule = Schedule.of(rules, None, matches, seed)
    teams = [load_agent(spec)], [load_agent(OPPONENT)]
    own = [t for t in DuelBatch(teams, schedule, range(schedule.shuffles)).turns() if t.team == 0]
    views = join([turn.views for turn in own])
    actions, rows = (np.concatenate([getattr(t, key) for t in own]) for key in ("actions", "rows"))
    _, by_turn = Gauge(HARD, load_models(SHIPPED)).measure(views, actions)
    by_match = np.zeros((matches, by_turn.shape[1]))
    np.add.at(by_match, rows, by_turn * (views["seat"] < 2)[:, None])
    return [Evidence(*each) for each in by_match.tolist()]


def coverage(evidence: list[Evidence], truth: float, matches: int = 1) -> tuple[float, float]:
    """For intervals from so many matches each: how many hold the truth, and their half width."""
    groups = (evidence[at : at + matches] for at in range(0, len(evidence), matches))
    _, low, high = np.array([sum(group, Evidence()).strength() for group in groups]).T
    return float(np.mean((low <= truth) & (truth <= high))), float(np.mean(high - low) / 2)


def print_strength(rules: Rules, size: int) -> None:
    print("| Strength | Estimate | Agreement | Held by one match's interval | By ten matches' |")
    strengths, saved = np.array([100, 85, 70, 40, 10]), []
    for place, strength in enumerate(strengths.tolist()):
        evidence = evidence_by_match(f"hard:strength={strength}", rules, size, SEED + place)
        whole = sum(evidence, Evidence())
        saved.append(1 - whole.lost / whole.by_glances)
        held = ("{:.0%}, ± {:.0f}".format(*coverage(evidence, strength, n)) for n in (1, 10))
        estimate = "{:.0f} ({:.0f} to {:.0f})".format(*whole.strength())
        print("|", " | ".join([str(strength), estimate, f"{whole.agreement()[0]:.1%}", *held]), "|")
    fitted = 1 - 100 * (strengths @ saved) / (strengths @ strengths)
    print(f"The best fit for SHARE_OF_HARD[{rules.players}] is {fitted:.2f}")


def print_ranks(rules: Rules, size: int) -> None:
    """What a baseline plays level with comes from its duels with two points of the dial."""
    play = partial(duel, rules=rules, rounds=10 * size, seed=SEED, quiet=True)
    for spec, around in {"greedy": (30, 60), "counter": (50, 80), "pimc": (75, 100)}.items():
        found = sum(evidence_by_match(spec, rules, size), Evidence()).strength()
        against = (f"hard:strength={each}" for each in around)
        weak, strong = (play(spec, other) for other in against)
        step = (around[1] - around[0]) / (weak.margin.mean - strong.margin.mean)
        level = around[0] + weak.margin.mean * step
        reach = (weak.margin.high - weak.margin.mean) * step
        print("{}: {:.0f} ({:.0f} to {:.0f});".format(spec, *found), end=" ")
        print(f"plays level with {level:.0f} ± {reach:.0f}")


def recorded(rules: Rules, size: int) -> list[str]:
    lines: list[str] = []
    agents = ["weak=hard:strength=20", OPPONENT]
    tournament = Tournament(agents, rules=rules, matches=size, seed=SEED)
    tournament.play(workers=1, quiet=True, on_records=lines.append)
    return "".join(lines).splitlines()


def print_quick(rules: Rules, size: int) -> None:
    """The same games again and again: by two players, and then each game by two new ones."""
    games = recorded(rules, 100)
    with TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        for lines, is_new in ((100, False), (size // 10, False), (size, False), (size // 5, True)):
            with path.open("w", encoding="utf-8") as file:
                for line in range(lines):
                    names = [f"{line * is_new} {seat}" for seat in range(rules.players)]
                    print(json.dumps(json.loads(games[line % 100]) | {"players": names}), file=file)
            started, found = process_time(), rate(path, quick=True, workers=1, quiet=True)
            speed, memory = (
                found.rounds / (process_time() - started),
                psutil.Process().memory_info(),
            )
            print(f"{found.rounds:,} rounds of {len(found.players):,} players:", end=" ")
            print(f"{speed:,.0f} a second, {memory.rss / 1e6:.0f} MB")


def reviewed(records: list[dict[str, Any]], engine: str) -> list[dict[str, Any]]:
    from javascript.running import linked_script, printed_by

    script = f"{linked_script('index.mjs')}const RECORDS = {json.dumps(records)};{_IN_A_PAGE}"
    with TemporaryDirectory() as folder:
        return printed_by(engine, script, Path(folder))


def blunders(records: list[Any], reviews: list[Any], worlds: int) -> tuple[int, int, int]:
    """How many the judge finds, how many the reviews do, and how many both."""
    judge, pairs = Judge(load_agent(f"expert:worlds={worlds}")), list[Any]()
    for record, review in zip(records, reviews, strict=True):
        game, seat = replay_record(record), record["players"].index("weak")
        grades = zip(grade(game, judge, seat=seat), game.arrays.seats, strict=True)
        labels = [each and each.label for each, mover in grades if mover == seat]
        pairs += zip(labels, (move["label"] for move in review["moves"]), strict=True)
    by_judge, by_review = (np.array(pairs) == "blunder").T
    return int(by_judge.sum()), int(by_review.sum()), int((by_judge & by_review).sum())


def print_blunders(rules: Rules, size: int) -> None:
    records = list(map(json.loads, recorded(rules, size)))
    reviews = reviewed(records, "Chromium")
    times, gaps = ([each[key] for each in reviews] for key in ("milliseconds", "gap"))
    print(f"A match in Chromium: median {np.median(times):.0f} ms, at most {max(times):.0f} ms")
    print(f"The page's longest wait: median {np.median(gaps):.0f} ms, at most {max(gaps):.0f} ms")
    judged, found, both = blunders(records, reviews, 288)
    print(f"It finds {both} of the judge's {judged} blunders, and {found - both} others")


if __name__ == "__main__":
    figures = {
        "strength": (print_strength, 400),
        "ranks": (print_ranks, 200),
        "quick": (print_quick, 5000),
        "blunders": (print_blunders, 50),
    }
    main(figures, __doc__)
