"""The web table plays the export that the export's own tests use."""

import shutil
from pathlib import Path

import pytest
from javascript.fixtures import exported, needs_chromium, needs_node, table_url  # noqa: F401
from javascript.running import served

BROWSER = Path(__file__).parent / "browser"


@pytest.fixture
def table_with(exported, tmp_path):  # noqa: F811
    """Serves the table with a module of browser/ between the page and the export."""

    def serve(module, export=exported):
        folder = shutil.copytree(export, tmp_path / f"{export.name} with {module}")
        (folder / "index.mjs").rename(folder / "real.mjs")
        shutil.copy(BROWSER / module, folder / "index.mjs")
        shutil.copy(BROWSER / "clock.mjs", folder)
        return served(folder)

    return serve
