"""Running an export's JavaScript: in Node, in Chromium, and in the engines of native apps."""

import json
import os
import platform
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import quickjs

from shkobba_agents.export.contents import contents_of as contents_of_export
from shkobba_agents.export.javascript.linking import link
from shkobba_agents.export.javascript.npm import Package
from shkobba_agents.export.javascript.package import settings_of, weights_of
from shkobba_env.formats.positions import view_to_dict

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = ROOT / "tests/javascript/scripts"

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")

_HERMES_FOLDER = {"Linux": "linux64-bin", "Darwin": "osx-bin"}.get(platform.system(), "win64-bin")
HERMES = ROOT / "node_modules/hermes-engine-cli" / _HERMES_FOLDER / "hermes"

QUICK_NODE = ["node", "--liftoff-only"]
"""Optimising the runtime's WebAssembly takes V8 longer than a test runs, so the tests forbid it."""


_NATIVE = ROOT / "build/native"
_FINDS_THE_LIBRARY = ["env", f"LD_LIBRARY_PATH={_NATIVE}"]
NATIVE_CALLERS = {
    "C on QuickJS": [str(_NATIVE / "c-quickjs")],
    "C# on QuickJS": [*_FINDS_THE_LIBRARY, "mono", str(_NATIVE / "csharp.exe")],
    "Dart on QuickJS": [*_FINDS_THE_LIBRARY, str(_NATIVE / "dart.exe")],
    "C on JavaScriptCore": [str(_NATIVE / "c-javascriptcore")],
    "the same without its JIT": ["env", "JSC_useJIT=false", str(_NATIVE / "c-javascriptcore")],
}
"""The programs of examples/native, once they are built. iOS allows an app no JIT."""


def native_answers(command, lines):
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    printed = subprocess.check_output(command, input=text, encoding="utf-8")
    return [json.loads(line) for line in printed.splitlines()]


def node(*arguments, stdin=None, command=QUICK_NODE):
    """What a script prints as JSON."""
    run = subprocess.run(
        [*command, *map(str, arguments)],
        input=json.dumps(stdin),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
        env=_environment(),
        timeout=1200,
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def _environment():
    return os.environ | {"CHROMIUM": CHROMIUM or ""}


@contextmanager
def answering(command=QUICK_NODE):
    """A function that asks exports, all in one Node process, since starting one takes seconds.

    It gives `choose` for each view, or with no level `assess`: in Node for an export's folder, and
    in Chromium for the web table's address. A level is a name, or a call's whole options, and
    `assess=True` passes those to `assess`.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(
        [*command, SCRIPTS / "answer.mjs"], env=_environment(), **pipes
    ) as process:

        def answers(where, views, level="hard", by_path=False, entry="loadBot", assess=False):
            levels = level if isinstance(level, list) else [level] * len(views)
            requests = [
                {
                    "view": view,
                    "options": {"level": each} if isinstance(each, str) else each or {},
                    "assess": assess or each is None,
                }
                for view, each in zip(views, levels, strict=True)
            ]
            task = {"where": str(where), "entry": entry, "requests": requests, "by_path": by_path}
            print(json.dumps(task), file=process.stdin, flush=True)
            given = json.loads(process.stdout.readline())
            assert isinstance(given, list), given["failure"]
            return given

        yield answers


def _link(entry):
    contents = contents_of_export(["hard"])
    settings = settings_of(contents, Package("shkobba-bot", "1.0.0", b"", False))
    return link(entry, {"settings": settings, "weights": weights_of(contents)})


def linked(entry, folder):
    """A file with the exports of one of the modules in js/, for tests of what a bot hides."""
    file = folder / entry.replace("/", "-")
    file.write_text(_link(entry).as_module(), "utf-8")
    return file


def linked_script(entry):
    """The same as the text of a script, which defines `Linked`."""
    return _link(entry).as_script("Linked")


def contents_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def plain(views):
    return [view_to_dict(view) for view in views]


def moves_in(given):
    assert [answer["error"] for answer in given if "error" in answer] == []
    return [answer["move"] for answer in given]


@contextmanager
def served(folder):
    """The address of the web table, on a free port."""
    command = ["node", ROOT / "examples/web/serve.mjs", folder, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def script_of(module):
    """A module with all that it imports, as one plain script. No syntax is rewritten."""
    command = [ROOT / "node_modules/.bin/esbuild", module, "--bundle", "--format=iife"]
    return subprocess.check_output(command, encoding="utf-8")


def printed_by(engine, script, folder):
    """What a plain script passes to `print`, which is JSON."""
    if engine == "QuickJS":
        context, lines = quickjs.Context(), []
        context.add_callable("print", lines.append)
        context.eval(script)
        while context.execute_pending_job():
            pass
        return json.loads("".join(lines))

    file = folder / "script.cjs"
    file.write_text(("" if engine == "Hermes" else "var print = console.log;\n") + script, "utf-8")
    if engine == "Chromium":
        return node(SCRIPTS / "in_page.mjs", file)
    command = {"Hermes": [HERMES, "-w"], "Node": ["node"], "Node --jitless": ["node", "--jitless"]}
    run = subprocess.run([*command[engine], file], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)
