import pytest

from shkobba_agents import load_agent
from shkobba_agents.models.network import Network, NetworkSpec
from shkobba_agents.models.weights import weights_to_bytes
from shkobba_env import Game, ShkobbaError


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
