"""The web table plays the export that the export's own tests use."""

import shutil
from pathlib import Path

import pytest
from javascript.fixtures import exported, needs_chromium, needs_node, table_url  # noqa: F401
from javascript.running import served


@pytest.fixture
def watched_table_url(exported, tmp_path):  # noqa: F811
    """The table's address, with watched_bot.mjs between the page and the export."""
    folder = shutil.copytree(exported, tmp_path / "bot")
    (folder / "index.mjs").rename(folder / "real.mjs")
    shutil.copy(Path(__file__).parent / "browser/watched_bot.mjs", folder / "index.mjs")
    with served(folder) as url:
        yield url
