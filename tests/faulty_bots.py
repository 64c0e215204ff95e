"""A `cmd:` bot that plays well for a while and then goes wrong, and the means to test it.

As a program: faulty_bots.py FOLDER FAULT GOOD_MOVES. Each of its processes leaves its id in FOLDER.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path


def faulty_bot(folder, fault, good_moves=0):
    """The agent spec of this program."""
    return "cmd:" + shlex.join(
        [sys.executable, "-S", __file__, str(folder), fault, str(good_moves)]
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def assert_none_is_left(folder):
    ids = [path.stem for path in folder.glob("*.pid")]
    assert ids, "the bot never started"
    wait_until(lambda: not any(map(_is_running, ids)), seconds=5)


def _is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        pass
    try:  # Where there is no /proc.
        os.kill(int(process_id), 0)
    except ProcessLookupError:
        return False
    return True


def _go_wrong(folder, fault, view):
    print("x" * 10_000, "famous last words", file=sys.stderr, flush=True)
    if fault == "illegal":
        held = set(view["hand"])
        card = next(card for card in ("1d", "2d", "3d", "4d") if card not in held)
        print(json.dumps({"move": card}), flush=True)
    if fault == "rubbish":
        print("thinking...", flush=True)
    if fault == "no_move":
        print(json.dumps({"move": None}), flush=True)
    if fault in ("hang", "crash_with_child"):
        child = subprocess.Popen(["sleep", "300"])
        (folder / f"{child.pid}.pid").touch()
        (folder / "hanging").touch()
    if fault.startswith("crash"):
        sys.exit(3)
    while fault.startswith("flood"):
        stream = sys.stderr if fault == "flood_stderr" else sys.stdout
        stream.write({"flood_blank": "\n", "flood": "x"}.get(fault, "famous last words\n") * 4096)
    time.sleep(300)


def _main(folder, fault, good_moves):
    (folder / f"{os.getpid()}.pid").touch()
    for count, line in enumerate(sys.stdin):
        view = json.loads(line)
        if count == good_moves:
            (folder / "view.json").write_text(line.strip())
            _go_wrong(folder, fault, view)
        print(json.dumps({"move": view["legal"][-1]}), flush=True)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
