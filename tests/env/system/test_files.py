import json
import signal
from pathlib import Path

import pytest

from shkobba_env import ShkobbaError
from shkobba_env.system.files import MANIFEST, check_folder, replace_files, replace_folder

FIRST = {"README.md": b"one\n", "lib/a.mjs": b"a\n", "lib/old/b.mjs": b"b\n"}
SECOND = {"README.md": b"two\n", "lib/a.mjs": b"A\n"}


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and each.name != MANIFEST)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


@pytest.fixture
def folder(tmp_path):
    replace_folder(tmp_path / "new" / "bot", FIRST)
    return tmp_path / "new" / "bot"


def test_a_replaced_folder_has_the_new_files_and_the_users_own_and_no_old_one(folder):
    (folder / "lib/.a.mjs.swp").write_bytes(b"mine")
    (folder / "lib/a.mjs").write_bytes(b"a\r\n")  # As git checks it out on Windows.
    assert replace_folder(folder, SECOND) == []
    assert contents(folder) == SECOND | {"lib/.a.mjs.swp": b"mine"}
    assert not (folder / "lib/old").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("lib/a.mjs", "been edited"), ("lib/old/b.mjs", "been edited"), ("c", "not written by")],
)
def test_a_file_that_would_be_lost_is_refused_and_nothing_changes(folder, name, cause):
    (folder / name).write_bytes(b"mine")
    with pytest.raises(ShkobbaError, match=cause):
        check_folder(folder, ["c"])
    with pytest.raises(ShkobbaError, match=cause):
        replace_folder(folder, SECOND | {"c": b"ours"})
    assert contents(folder) == FIRST | {name: b"mine"}


def test_edits_to_an_editable_file_outlast_every_replacement(folder):
    (folder / "README.md").write_bytes(b"mine")
    for files in (SECOND, FIRST):
        assert replace_folder(folder, files, editable=["README.md"]) == ["README.md"]
        assert contents(folder) == files | {"README.md": b"mine"}


def test_a_folder_without_a_manifest_is_replaced_on_the_callers_word(folder):
    (folder / MANIFEST).unlink()
    with pytest.raises(ShkobbaError, match="not written by"):
        replace_folder(folder, SECOND)
    replace_folder(folder, SECOND, earlier=[*FIRST, "absent"])
    assert contents(folder) == SECOND


def test_a_manifest_cannot_have_a_file_elsewhere_deleted(folder):
    (outside := folder.parent / "notes").write_bytes(FIRST["README.md"])
    manifest = json.loads((folder / MANIFEST).read_text())
    manifest["files"]["../notes"] = manifest["files"]["README.md"]
    (folder / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(ShkobbaError, match="outside"):
        replace_folder(folder, SECOND)
    assert outside.exists()


def test_a_rename_that_fails_undoes_those_before_it(folder, monkeypatch):
    rename = Path.replace

    def failing(draft, target):
        if target.name == MANIFEST:
            raise PermissionError
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(PermissionError):
        replace_folder(folder, SECOND | {"more/c": b"c"})
    assert contents(folder) == FIRST
    assert not (folder / "more").exists()


def test_ctrl_c_between_two_renames_waits_for_the_rest(tmp_path, monkeypatch):
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (rename(*paths), signal.raise_signal(2)))
    with pytest.raises(KeyboardInterrupt):
        replace_files({tmp_path / "a": b"a", tmp_path / "b": b"b"})
    assert contents(tmp_path) == {"a": b"a", "b": b"b"}
