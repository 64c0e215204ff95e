"""The examples of the README and of every page in docs/.

A page's `python` blocks run in order as one script, in a process and an empty folder of their own.
To leave a block out, put the line `<!-- not run: the reason -->` above it.

A walkthrough's `sh` blocks run likewise, as one shell script, in a folder that has `examples/`.
Above a block of any language, `<!-- file: NAME -->` saves it under that name instead. A line
`<!-- small: OLD => NEW -->` anywhere replaces that text in the whole script, to cut its budget.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from javascript.fixtures import require

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WALKTHROUGHS = sorted(ROOT.glob("docs/walkthroughs/*.md"))

BLOCK = re.compile(
    r"(?P<mark><!-- not run\b[^\n]*-->\s*)?^(?P<indent> *)```python\n(?P<code>.*?)^ *```",
    re.MULTILINE | re.DOTALL,
)


STEP = re.compile(
    r"(<!-- (?:(?P<skip>not run)\b[^\n]*|file: (?P<file>\S+) )-->\s*)?"
    r"^```(?P<language>\w*)\n(?P<code>.*?)^```",
    re.MULTILINE | re.DOTALL,
)


def shell_script_of(text):
    script = ""
    for block in STEP.finditer(text):
        if block["file"]:
            script += f"cat > {block['file']} <<'END OF FILE'\n{block['code']}END OF FILE\n"
        elif block["language"] == "sh" and not block["skip"]:
            script += block["code"]
    for old, new in re.findall(r"<!-- small: (.+?) => (.*?) ?-->", text):
        assert old in script, f"the page has no {old!r} to replace"
        script = script.replace(old, new)
    return script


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


def test_a_walkthrough_becomes_its_files_and_commands_at_a_small_budget():
    page = (
        "<!-- small: 4000 => 4 -->\n"
        "<!-- file: a.py -->\n```python\nprint()\n```\n"
        "```sh\nplay 4000\n```\n```\nwhat it prints\n```\n"
        "<!-- not run: it installs -->\n```sh\npip install\n```\n"
    )
    assert shell_script_of(page) == "cat > a.py <<'END OF FILE'\nprint()\nEND OF FILE\nplay 4\n"


@pytest.mark.slow
@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.stem)
def test_the_commands_of_a_walkthrough_run(page, tmp_path):
    script = shell_script_of(page.read_text("utf-8"))
    if re.search(r"\b(node|npm)\b", script):
        require(shutil.which("node"), "Node is not installed")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(
        ["bash", "-ex", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert "shkobba " in script
    assert run.returncode == 0, run.stderr[-3000:]


@pytest.mark.parametrize("page", [*PAGES, *WALKTHROUGHS], ids=lambda page: page.stem)
def test_every_link_leads_to_a_file_and_a_heading(page):
    def anchors(file):
        headings = re.findall(r"(?m)^#+ (.+)", file.read_text("utf-8"))
        return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}

    text = STEP.sub("", page.read_text("utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text)
    targets = {(name, part): page.parent / name if name else page for name, part in links}
    broken = [
        f"{name}#{part}"
        for (name, part), file in targets.items()
        if not file.exists() or (part and part not in anchors(file))
    ]
    assert broken == []
