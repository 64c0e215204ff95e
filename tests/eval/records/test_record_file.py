"""Adding a match to a file of game records, as `play --record` does."""

import json
import tracemalloc
from pathlib import Path

import pytest

from shkobba_env import ShkobbaError
from shkobba_eval import read_records
from shkobba_eval.records.record_file import add_games

GAME = json.loads((Path(__file__).parents[2] / "data" / "dropout.jsonl").read_text())
LINE = json.dumps(GAME) + "\n"


@pytest.mark.parametrize("end", ["", "\n", "\r\n\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_game_is_added_to_any_file_of_lines_that_can_be_read(tmp_path, encoding, end):
    mark = "\ufeff" * (encoding == "utf-16-be")
    before = f"{mark}{json.dumps(GAME, sort_keys=True)}{end}".encode(encoding)
    (path := tmp_path / "games.jsonl").write_bytes(before)
    add_games(path, "")
    assert path.read_bytes() == before
    add_games(path, LINE)
    assert len(list(read_records(path))) == 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"version": "1.0.0", "name": "my-app"}\n', '"version" is'),
        ('{"version": 1, "files": {}}\n', "rounds"),
        (json.dumps(GAME, indent=2), "one indented game"),
        ("my notes\n", "not JSON"),
    ],
    ids=["package", "manifest", "indented", "notes"],
)
def test_any_other_file_is_refused_and_kept(tmp_path, text, reason):
    (path := tmp_path / "file.json").write_text(text)
    with pytest.raises(ShkobbaError, match=reason):
        add_games(path, LINE)
    assert path.read_text() == text


def test_a_large_file_is_not_read_into_memory(tmp_path):
    (path := tmp_path / "games.jsonl").write_text(LINE * (4_000_000 // len(LINE)))
    add_games(path, LINE)
    tracemalloc.start()
    add_games(path, LINE)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 400_000
