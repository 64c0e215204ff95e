"""What recording.py has stored of each release."""

import json
from pathlib import Path

import pytest

_FOLDER = Path(__file__).parents[1] / "data" / "releases"
RELEASES = {int(folder.name): folder for folder in sorted(_FOLDER.iterdir())}
LAST = max(RELEASES)


def for_each(pattern, name="path"):
    """Run a test for each file or folder of this pattern, in each release that has one."""
    found = [
        (number, path.relative_to(folder).as_posix())
        for number, folder in RELEASES.items()
        for path in sorted(folder.glob(pattern))
    ]
    return pytest.mark.parametrize(("number", name), found)


def played(key):
    """Each release's number with each entry under this key of its played.json."""
    for number, folder in RELEASES.items():
        for entry in json.loads((folder / "played.json").read_text()).get(key, ()):
            yield number, entry
