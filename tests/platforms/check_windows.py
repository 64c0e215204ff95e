"""What only Windows gets wrong. `make test-windows` runs this under Wine; a real PC can too."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from multiprocessing import Pipe
from multiprocessing.connection import wait
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from shkobba_agents import fingerprint, load_agent
from shkobba_env.system.files import newest
from shkobba_env.system.shell import quoted
from shkobba_eval.parallel import Pool

SHKOBBA = [sys.executable, "-m", "shkobba_app"]
BOT = """
import json, subprocess, sys
child = subprocess.Popen([sys._base_executable, "-c", "import time; time.sleep(600)"])
for _ in sys.stdin:
    print(json.dumps({"move": [sys.prefix, sys.argv[1:], child.pid]}), flush=True)
"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_bot(tmp_path, monkeypatch):
    (tmp_path / "my bot.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)


def python(source, **options):
    Path("script.py").write_text(dedent(source))
    return run(sys.executable, "script.py", **options)


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def assert_ends(process_id):
    deadline = time.monotonic() + 20
    while psutil.pid_exists(process_id):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_run_of_two_workers_ends_whole_with_its_files_open_and_leaves_no_temporary_file():
    Path("temp").mkdir()
    python(
        """
        from pathlib import Path
        from shkobba_train import load_config, train

        opened = {}
        def open_all(*_):
            for name in ("curves.csv", "weights.safetensors", "checkpoints/best.safetensors"):
                if name not in opened and Path("run", name).exists():
                    opened[name] = Path("run", name).open("rb")

        config = load_config("quickstart", [
            "steps=8000", "workers=2", "play.rounds=16", "evaluation.every=1000",
            "evaluation.rounds=4", "evaluation.opponents=[random]", "checkpoints.seconds=0",
            "evaluation.final_opponents=[random]", "evaluation.final_rounds=4"])
        assert train(config, "run", observer=open_all).steps >= 8000 and len(opened) == 3
        """,
        env=os.environ | dict.fromkeys(("TEMP", "TMP"), str(Path("temp").resolve())),
    )
    assert newest(Path("run/curves.csv")).read_text().splitlines()[-1].startswith("8000,")
    assert not [each for each in Path("temp").rglob("*") if each.is_file()]
    last = max(Path("run/checkpoints").glob("step-*"))
    assert int(last.stem.removeprefix("step-")) >= 8000
    assert fingerprint("run") == fingerprint(newest(Path("run/weights.safetensors")))


def test_a_report_is_saved_and_goes_on_with_its_files_open():
    report = ["--report", "report", "--workers", "1"]
    run(*SHKOBBA, "eval", "random", "greedy", "--rounds", "4", *report)
    with Path("report/standings.csv").open(), Path("report/resume.json").open():
        said = run(*SHKOBBA, "eval", "counter", *report, "--resume").stderr
    assert "standings.csv is open in another program" in said
    run(*SHKOBBA, "eval", "greedy", *report, "--resume")
    assert "counter" in Path("report/standings.csv").read_text()
    assert not list(Path("report").glob("*shkobba-new*"))


def test_python_is_that_of_the_active_environment_and_a_bots_child_ends_with_it():
    with closing(load_agent('cmd:python "my bot.py"')) as bot:
        prefix, _, child = bot.ask({})
        assert (prefix, psutil.pid_exists(child)) == (sys.prefix, True)
    assert_ends(child)


def test_a_bots_child_ends_when_the_referee_is_killed():
    done = python("""
        import os
        from shkobba_agents import load_agent

        bot = load_agent('cmd:python "my bot.py"')
        print(bot.ask({})[2], flush=True)
        os._exit(0)
        """)
    assert_ends(int(done.stdout))


def test_a_cmd_file_is_found_on_the_path_and_its_arguments_stay_text(monkeypatch):
    Path("tools").mkdir()
    Path("tools/mybot.cmd").write_text('@python "my bot.py" %*\n')
    monkeypatch.setenv("PATH", str(Path("tools").resolve()), prepend=os.pathsep)
    with closing(load_agent("cmd:mybot R&D")) as bot:
        assert bot.ask({})[1] == ["R&D"]


def test_ctrl_c_while_workers_start_prints_no_traceback():
    done = python(
        """
        import ctypes, time
        from multiprocessing.context import SpawnProcess
        from shkobba_app.cli import main

        def start_and_interrupt(process, start=SpawnProcess.start):
            start(process)
            Timer(0.3, ctypes.windll.kernel32.GenerateConsoleCtrlEvent, [0, 0]).start()
            SpawnProcess.start = start

        from threading import Timer
        SpawnProcess.start = start_and_interrupt
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        try:
            main(["eval", "random", "greedy", "--rounds", "10000000", "--workers", "2"])
        except SystemExit as ending:
            print(ending.code)
        """,
        creationflags=subprocess.CREATE_NEW_CONSOLE,  # The signal goes to all on a console.
    )
    assert (done.stdout.split()[-1], "Traceback" in done.stderr) == ("130", False)


def test_a_printed_command_can_be_pasted_into_cmd():
    words = ["hard:a=1,b=2", "Ali's R&D", r"C:\My Lab\run"]
    Path("echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    assert (
        json.loads(subprocess.check_output(quoted("python", "echo.py", *words), shell=True))
        == words
    )


def test_the_largest_pool_can_wait_for_all_its_workers():
    with ExitStack() as stack:
        pipes = [[*map(stack.enter_context, Pipe())] for _ in range(Pool(None, 128)._size)]
        assert wait([ours for ours, _ in pipes], 0.01) == []


def test_a_folder_that_denies_new_files_is_refused_at_once():
    """Wine has no access lists, so the denial is imitated."""
    done = python("""
        import sys
        from pathlib import Path
        from shkobba_env.system.files import prepare_folder

        def deny(event, arguments):
            if event == "open" and "denied" in str(arguments[0]):
                print("tried")
                raise PermissionError(13, "Access is denied")

        sys.addaudithook(deny)
        try:
            prepare_folder(Path("denied"))
        except PermissionError:
            print("refused")
        """)
    assert done.stdout.split() == ["tried", "refused"]
