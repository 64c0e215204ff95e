from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.loading.specs import AgentSpec, Kind
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import weights_to_bytes
from shkobba_agents.paths import SHIPPED_FILES
from shkobba_env import Game, Rules, ShkobbaError


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("countr", 'Did you mean "counter"'),
        ("", "The names are: random"),
        ("greedy:depth=3", 'no setting "depth". It takes: solver, history'),
        ("ismcts:simulations=0", "greater than or equal to 1"),
        ("ismcts:simulations=many", "valid integer"),
        ("ismcts:simulations=99999999999", "less than or equal to 1000000"),
        ("ismcts:simulations=1,simulations=2", "given twice"),
        ("ismcts:simulations=1,solver", "key=value"),
        ("pimc:milliseconds=nan", "milliseconds=nan is wrong"),
        ("hard:simulations=10", "needs search=mcts"),
        ("ismcts:simulations=1.000", "ambiguous"),
        ("hard:goal=fun", "'round' or 'match'"),
    ],
)
def test_a_wrong_spec_says_what_is_wrong(spec, message):
    with pytest.raises(ShkobbaError, match=message):
        load_agent(spec)


@pytest.mark.parametrize("spec", [" Greedy ", "ismcts: simulations = 1_0, solver=yes,"])
def test_a_spec_may_be_typed_loosely(spec):
    assert str(load_agent(spec).choose(Game(seed=0).view(0))) in ("keep", "throw")


def test_a_path_takes_settings_even_if_it_looks_like_it_has_some(tmp_path):
    path = tmp_path / "lr:rate=3"
    path.write_bytes(weights_to_bytes(Network(NetworkSpec(hidden=(4,)))))
    for spec in (path, f"{path}:search=mcts,simulations=4,history=false"):
        assert str(load_agent(spec).choose(Game(seed=0).view(0))) in ("keep", "throw")


@pytest.fixture(scope="module")
def views():
    views = views_of(games_in_play(Rules(), 74))
    views["state"]["scores"] = (10, 8)
    return views


@pytest.mark.parametrize(
    ("spec", "setting"),
    [
        ("greedy:history=true", "solver=true"),
        ("pimc:history=true", "worlds=2"),
        ("ismcts:history=true", "simulations=20"),
        *(("hard:trust=false", each) for each in ("solver=false", "history=false", "goal=round")),
        *(
            ("hard:trust=false", each)
            for each in ("strength=50", "temperature=2", "search=rollouts,worlds=2")
        ),
        ("expert:worlds=2", "anchor=1"),
        ("expert:worlds=2,trust=false", "solver=false"),
        ("hard:search=mcts,simulations=2", "anchor=1"),
    ],
)
def test_a_setting_takes_effect(spec, setting, views):
    def opinion(spec):
        return np.nan_to_num(load_agent(spec, seed=0).assess(views)[1:]).tolist()

    assert opinion(spec) == opinion(spec) != opinion(f"{spec},{setting}")


@pytest.mark.parametrize("count", ["1e3", "1_000", "1,000", "1000.0"])
def test_a_count_is_read_as_a_config_reads_it(count):
    assert load_agent(f"ismcts:simulations={count},history=true")._budget.count == 1000


@pytest.mark.parametrize(
    ("text", "kind", "name", "settings"),
    [
        (" Hard : goal=round", Kind.LEVEL, "hard", {"goal": "round"}),
        ("pimc", Kind.BASELINE, "pimc", {}),
        ("cmd:bot --a=1 x:y=2", Kind.COMMAND, "bot --a=1 x:y=2", {}),
        ("py:a.b:C", Kind.PYTHON, "a.b:C", {}),
        (
            r"py:C:\a=1\b.py:C:model=D:/m.pt,n=2",
            Kind.PYTHON,
            r"C:\a=1\b.py:C",
            {"model": "D:/m.pt", "n": "2"},
        ),
    ],
)
def test_a_spec_is_taken_apart_and_its_text_reads_back(text, kind, name, settings):
    spec = AgentSpec.parse(text)
    assert spec == AgentSpec(kind, name, settings) == AgentSpec.parse(str(spec))


@pytest.mark.parametrize("name", ["hard", "Greedy", "py:x", "-v", "~", "my run", "lr=3"])
def test_the_spec_of_a_folder_names_that_folder_whatever_it_is_called(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    (tmp_path / name / "weights.safetensors").write_bytes(b"")
    for spec in (AgentSpec.of_path(name, solver="true"), AgentSpec.parse(Path(name))):
        again = AgentSpec.parse(str(spec))
        assert [file.resolve() for file in again.files()] == [
            tmp_path / name / "weights.safetensors"
        ]
        assert not str(spec).startswith("-")


def test_a_levels_digests_are_those_of_its_weights_even_beside_a_folder_of_its_name(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hard").mkdir()
    (tmp_path / "hard" / "weights.safetensors").write_bytes(b"")
    shipped = {file.name: sha256(file.read_bytes()).hexdigest() for file in SHIPPED_FILES.values()}
    assert AgentSpec.parse("hard").digests() == AgentSpec.parse("expert").digests() == shipped
