"""An export over a package.json that its user has edited."""

import json
import shutil

import pytest
from javascript.fixtures import repackage
from javascript.running import ROOT, node

from shkobba_agents import fingerprint
from shkobba_agents.export.javascript.npm import package_for
from shkobba_env.errors import ShkobbaError

OLD = ROOT / "tests/data/releases/2/export"


def updated(folder, fields, **given):
    (folder / "package.json").write_text(json.dumps(fields), "utf-8-sig")
    return json.loads(package_for(folder, **given).content.decode("utf-8-sig"))


def test_edits_stay_and_the_entries_become_todays(tmp_path):
    new, old = (
        json.loads(package_for(tmp_path).content),
        json.loads((OLD / "package.json").read_text()),
    )
    edits = {"name": "studio-bot", "version": "2.1.0", "author": "هادي"}
    assert updated(tmp_path, old, earlier="0.1.0") == new
    assert updated(tmp_path, old | edits, earlier="0.1.0") == new | edits
    assert updated(tmp_path, old | edits, version="3.0.0") == new | edits | {"version": "3.0.0"}
    own = {"main": "./mine.js", "exports": old["exports"] | {"./mine": "./mine.js"}}
    after = updated(tmp_path, old | own)
    assert (after["main"], after["exports"]) == (
        "./mine.js",
        new["exports"] | {"./mine": "./mine.js"},
    )


@pytest.mark.parametrize("text", ['{"name": "an-app"}', '{"exports": "./a.js"}', "[1]", "mine", ""])
def test_a_package_that_no_export_wrote_is_not_updated(text, tmp_path):
    (tmp_path / "package.json").write_text(text)
    assert not package_for(tmp_path).is_update


@pytest.mark.parametrize("version", ["1.4", "v1.4.0", "01.4.0", "1.4.0\n", ""])
def test_a_version_that_npm_would_refuse_is_refused(version, tmp_path):
    with pytest.raises(ShkobbaError, match="is no version of an npm package"):
        package_for(tmp_path, version=version)


@pytest.mark.slow
@pytest.mark.usefixtures("needs_node")
def test_an_edited_package_of_an_old_export_can_be_required_and_says_what_it_is(exported, tmp_path):
    folder = shutil.copytree(OLD, tmp_path / "node_modules/studio-bot")
    file = folder / "package.json"
    file.write_text(file.read_text().replace("shkobba-bot", "studio-bot"))
    assert repackage(exported, folder, version="1.4.0") == []
    (tmp_path / "app.cjs").write_text('console.log(JSON.stringify(require("studio-bot").BOT));')
    bot = node(tmp_path / "app.cjs", command=["node", "--no-experimental-require-module"])
    assert [bot["name"], bot["version"], bot["digest"]] == [
        "studio-bot",
        "1.4.0",
        fingerprint("hard"),
    ]

    file.write_text('{"main": "./index.mjs"}')
    (remark,) = repackage(exported, folder)
    assert ("`require`" in remark, file.read_text()) == (True, '{"main": "./index.mjs"}')
