"""The figures of docs/export.md. With no part named, it prints them all.

make bench ARGS="export [PART ...] [--agent hard] [--export FOLDER]"
"""

import argparse
import gzip
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from javascript.comparing import agreement, guessed_gain, is_guessed, loss_against
from javascript.running import (
    NATIVE_CALLERS,
    ROOT,
    SCRIPTS,
    answering,
    moves_in,
    native_answers,
    node,
    plain,
    printed_by,
    script_of,
    served,
)

from benchmarks.export.strength import gains_against
from shkobba_agents import Agent, export_agent, load_agent
from shkobba_agents.candidates import take
from shkobba_agents.export.javascript.package import download_size
from shkobba_agents.export.samples import sample_views
from shkobba_env.engine.records import Floats, Records
from shkobba_env.rules import OPTIONS

ENTRIES = ("createBot", "loadBot")
RUNTIME = ("ort.wasm.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm")


def download(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    files = [folder / "policy.onnx", folder / "bot.mjs"]
    runtime = [ROOT / "node_modules/onnxruntime-web/dist" / name for name in RUNTIME]
    script = (folder / "shkobba.js").read_bytes()
    print(f"createBot, each module gzipped: {download_size(folder) / 1e3:.0f} kB")
    for name, contents in {
        "shkobba.js": [script],
        "policy.onnx and bot.mjs": [file.read_bytes() for file in files],
        "onnxruntime-web/wasm": [file.read_bytes() for file in runtime],
    }.items():
        zipped = sum(len(gzip.compress(content, 6)) for content in contents)
        print(f"{name}: {sum(map(len, contents)) / 1e3:,.0f} kB, gzipped {zipped / 1e3:,.0f} kB")


def start(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    views = plain(sample_views(agent, 200, seed=1))
    views.sort(key=lambda view: (view["rules"]["players"], len(view["hand"]) < 3))
    with served(folder) as url:
        runs = node(SCRIPTS / "start.mjs", url, 5, stdin=views, command=["node"])
    for entry in ENTRIES:
        took, first, later, _ = np.median([list(run.values()) for run in runs[entry]], axis=0)
        print(
            f"{entry} in Chromium: {took:.0f} ms from the import to the first move; "
            f"{first:.0f} MB added by then, and {later:.0f} MB after {len(views)} more"
        )
    searched = np.median([run["expert"] for run in runs["createBot"]])
    print(f"createBot after {len(views) // 5} moves of expert too: {searched:.0f} MB added")


def speed(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    views = sample_views(agent, 3000, seed=1)
    is_two = views["state"]["rules"]["players"] == 2
    groups = {"two players": is_two, "four": ~is_two, "their last deal": is_guessed(views)}
    with served(folder) as url, answering(["node"]) as answers:
        for entry in ENTRIES:
            given = answers(url, plain(views), entry=entry)
            times = np.array([answer["milliseconds"] for answer in given])
            for group, rows in groups.items():
                print(f"{entry} in Chromium, {group}: {spread(times[rows])}")


TIMED = """
import * as bundle from %s;
import { playMatch } from %s;
const times = [];
const timed = (bot) => ({
  choose(view, options) {
    const started = Date.now();
    return bot.choose(view, options).then((move) => (times.push(Date.now() - started), move));
  },
});
const app = { ...bundle, createBot: (options) => timed(bundle.createBot(options)) };
playMatch(app, { target: 51 }, Array(%d).fill({ level: "hard" })).then(() =>
  print(JSON.stringify(times)));
"""


def engines(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    modules = json.dumps(str(folder / "index.mjs")), json.dumps(str(SCRIPTS / "matches.mjs"))
    for players in (2, 4):
        with TemporaryDirectory() as scratch:
            (app := Path(scratch, "app.mjs")).write_text(TIMED % (*modules, players))
            for engine in ("Node", "Hermes"):
                times = np.array(printed_by(engine, script_of(app), Path(scratch)))
                print(f"{engine}, {players} players: mean {times.mean():.1f} ms, {spread(times)}")


def native(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    if not (library := ROOT / "build/native/libshkobba.so").exists():
        print("examples/native is not built: run make test-native")
        return
    print(f"{library.name}: {library.stat().st_size / 1e3:,.0f} kB")
    views = sample_views(agent, 1000, seed=1)
    groups = [plain(views[views["state"]["rules"]["players"] == players]) for players in (2, 4)]
    for name, command in NATIVE_CALLERS.items():

        def milliseconds(lines: list[Any], command: list[str] = command) -> float:
            started = time.perf_counter()
            native_answers([*command, str(folder / "shkobba.js")], lines)
            return 1000 * (time.perf_counter() - started)

        first = milliseconds(groups[0][:1])
        two, four = ((milliseconds(lines) - first) / (len(lines) - 1) for lines in groups)
        print(
            f"{name}: {first:.0f} ms to the first move, then {two:.1f} ms, or {four:.1f} with four"
        )


def moves(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    views = sample_views(agent, options.positions, seed=1)
    with answering(["node"]) as answers:
        agents = agent, load_agent(folder / "policy.onnx", seed=0)
        for entry, agent, some in zip(
            ENTRIES, agents, (views, views[: len(views) // 5]), strict=True
        ):
            played = moves_in(answers(folder, plain(some), entry=entry))
            same, ties, others = agreement(agent, some, played)
            print(f"{entry}: {same:,} the same move as Python's, {ties} ties, {others} others")
            print(f"  least under any rule's value: {least_share(agent, some, played):.2%}")
            print(f"  {loss_against(agent, some, played):+.6f} points a move lost, by its values")
            gain, error = guessed_gain(agent, some, played)
            print(
                f"  in {is_guessed(some).sum():,} turns of four players' last deal, "
                f"{gain:+.4f} ± {1.96 * error:.4f} points a move against Python's choice"
            )


def least_share(agent: Agent, views: Records, played: list[str]) -> float:
    shares = []
    for option in OPTIONS:
        column = views["state"]["rules"][option.name]
        for rows in (np.flatnonzero(column == value) for value in np.unique(column)):
            counts = agreement(agent, take(views, rows), [played[row] for row in rows])
            shares.append(counts.same / sum(counts))
    return min(shares)


def expert(folder: Path, agent: Agent, options: argparse.Namespace) -> None:
    with answering(["node"]) as answers:
        for level, rounds in (("hard", 100), ("expert", options.rounds)):  # hard is the control.

            def ask(views: list[Any], level: str = level) -> list[Any]:
                return answers(folder, views, level, entry="createBot")

            gains, margins, times = gains_against(agent, ask, rounds, options.seed)
            print(f"createBot's {level} in Node against Python's hard, {rounds:,} rounds:")
            print(f"  {interval(gains)} points a round; as played, {interval(margins)}")
            print(f"  a move with a choice: mean {times.mean():.1f} ms, {spread(times)}")


def interval(samples: Floats) -> str:
    return f"{samples.mean():+.3f} ± {1.96 * samples.std(ddof=1) / len(samples) ** 0.5:.3f}"


def spread(times: Floats) -> str:
    return "median {:.2f} ms, 99th percentile {:.1f} ms".format(*np.percentile(times, [50, 99]))


PARTS = {part.__name__: part for part in (download, start, speed, engines, native, moves, expert)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("make bench", usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--agent", default="hard")
    parser.add_argument("--export", type=Path, help="the agent's export, if it has been made")
    parser.add_argument("--positions", type=int, default=25_000)
    parser.add_argument("--rounds", type=int, default=400)
    parser.add_argument("--seed", type=int, default=2031)
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    with TemporaryDirectory() as scratch:
        if not options.export:
            export_agent(options.agent, Path(scratch))
        agent = load_agent(str((options.export or Path(scratch)).resolve()), seed=0)
        for name in options.parts or PARTS:
            PARTS[name]((options.export or Path(scratch)).resolve(), agent, options)
