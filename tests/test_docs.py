"""The Python examples of the README and of every page in docs/.

A page's `python` blocks run in order as one script, in a process and an empty folder of their own.
To leave a block out, put the line `<!-- not run: the reason -->` above it.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

BLOCK = re.compile(
    r"(?P<mark><!-- not run\b[^\n]*-->\s*)?^(?P<indent> *)```python\n(?P<code>.*?)^ *```",
    re.MULTILINE | re.DOTALL,
)


def script_of(text):
    """The blocks to run, each line at its number in the page, so that a traceback points there."""
    script = ""
    for block in BLOCK.finditer(text):
        if not block["mark"]:
            script += "\n" * (text.count("\n", 0, block.start("code")) - script.count("\n"))
            script += re.sub(f"(?m)^{block['indent']}", "", block["code"])
    return script


SCRIPTS = {page.relative_to(ROOT).as_posix(): script_of(page.read_text("utf-8")) for page in PAGES}


def test_blocks_keep_their_line_numbers_and_marked_ones_are_left_out():
    page = (
        "```python\na = 1\n```\n"
        "<!-- not run: too slow -->\n\n```python\nb = 2\n```\n"
        "```sh\nls\n```\n"
        "- A list:\n  ```python\n  c = 3\n  ```\n"
    )
    lines = enumerate(script_of(page).splitlines(), start=1)
    assert [(number, line) for number, line in lines if line] == [(2, "a = 1"), (14, "c = 3")]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page, script in SCRIPTS.items() if script])
def test_the_examples_of_a_page_run(page, tmp_path):
    script = tmp_path / f"{Path(page).stem}_page.py"
    script.write_text(SCRIPTS[page], encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-X", "utf8", script],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert run.returncode == 0, run.stderr
