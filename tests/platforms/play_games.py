"""Record seeded games in a folder. Every platform must write the same bytes there."""

import platform
import shutil
import sys
from pathlib import Path

from shkobba_app.cli import main

TOURNAMENTS = {
    "two-players": "hard easy counter random --rounds 60 --workers 1",
    "four-players": "hard counter --players 4 --matches 8 --rule cut=false --workers 1",
    "two-workers": "hard counter --rounds 200 --workers 2",
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    shutil.rmtree(folder, ignore_errors=True)
    print(f"Playing on {sys.platform}, {platform.machine()}, Python {platform.python_version()}")
    for name, words in TOURNAMENTS.items():
        record = folder / f"{name}.jsonl"
        try:
            main(["eval", *words.split(), "--seed", "1", "--record", str(record)])
        except SystemExit as ending:
            if ending.code:
                raise
        assert record.stat().st_size
