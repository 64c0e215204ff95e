import errno
import json
import signal
from pathlib import Path

import pytest

from shkobba_env import ShkobbaError
from shkobba_env.system import files
from shkobba_env.system.files import newest, replace_file, replace_files
from shkobba_env.system.folders import MANIFEST, check_folder, replace_folder

FIRST = {"README.md": b"one\n", "lib/a.mjs": b"a\n", "lib/old/b.mjs": b"b\n"}
SECOND = {"README.md": b"two\n", "lib/a.mjs": b"A\n"}


def contents(folder):
    found = (each for each in folder.rglob("*") if each.is_file() and each.name != MANIFEST)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in found}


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
    for new in (SECOND, FIRST):
        assert replace_folder(folder, new, editable=["README.md"]) == ["README.md"]
        assert contents(folder) == new | {"README.md": b"mine"}


def test_a_folder_without_a_manifest_is_replaced_on_the_callers_word_and_a_copy_kept(folder):
    (folder / MANIFEST).unlink()
    with pytest.raises(ShkobbaError, match="not written by"):
        replace_folder(folder, SECOND)
    replace_folder(folder, SECOND, earlier=[*FIRST, "absent"])
    assert contents(folder) == SECOND | {f"replaced/{name}": old for name, old in FIRST.items()}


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


@pytest.fixture
def opened(monkeypatch):
    """The names of files that another program has open, as Windows treats them."""
    names, rename = set(), Path.replace

    def refusing(source, target):
        if names & {source.name, target.name}:
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 0)
    return names


def test_an_open_file_gets_a_stand_in_until_it_is_closed(tmp_path, opened, caplog):
    path = replace_file(tmp_path / "a.csv", b"1")
    opened.add("a.csv")
    replace_file(path, b"2")
    assert replace_file(path, b"3") == newest(path)
    assert contents(tmp_path) == {"a.csv": b"1", "a.shkobba-new.csv": b"3"}
    assert caplog.text.count("a.csv is open in another program") == 1
    opened.add("a.shkobba-new.csv")
    replace_file(path, b"4")
    assert newest(path).read_bytes() == b"4"
    opened.clear()
    replace_file(path, b"5")
    assert contents(tmp_path) == {"a.csv": b"5"}


def test_an_open_file_stops_an_export_whole(folder, opened):
    opened.add("a.mjs")
    with pytest.raises(OSError, match=r"a\.mjs is open in another program"):
        replace_folder(folder, SECOND)
    assert contents(folder) == FIRST


def test_results_are_saved_around_a_file_that_is_open_and_it_is_not_called_edited(folder, opened):
    opened.add("README.md")
    for text in (b"two\n", b"three\n"):
        replace_folder(folder, SECOND | {"README.md": text}, must_save=True)
        assert contents(folder) == SECOND | {"README.md": b"one\n", "README.shkobba-new.md": text}
        check_folder(folder)
    opened.clear()
    replace_folder(folder, SECOND, must_save=True)
    assert contents(folder) == SECOND


def test_results_are_saved_around_a_file_that_was_edited_during_the_work(folder):
    (folder / "README.md").write_bytes(b"mine")
    for _ in range(2):
        replace_folder(folder, SECOND, must_save=True)
        assert contents(folder) == SECOND | {
            "README.md": b"mine",
            "README.shkobba-new.md": b"two\n",
        }
    with pytest.raises(ShkobbaError, match="been edited"):
        check_folder(folder)
