import re
from pathlib import Path

import pytest

from shkobba_env import ShkobbaError
from shkobba_train import load_config
from shkobba_train.config.reading import find_config
from shkobba_train.experiments.grid import plan_runs


def plan(*overrides, seeds=1):
    return plan_runs(find_config("quickstart"), overrides, seeds, Path("out"))


def test_every_combination_is_planned_for_each_seed_as_train_would_read_it():
    runs = plan("ppo.clip=1e-1, 0.2", "network.hidden=[8,8],[16]", "steps=1e4", "seed=7", seeds=2)
    assert [run.folder.as_posix() for run in runs] == [
        f"out/network.hidden={hidden},ppo.clip={clip}/seed-{seed}"
        for seed in (7, 8)
        for clip in (0.1, 0.2)
        for hidden in ("8x8", "16")
    ]
    assert all(load_config("quickstart", run.overrides) == run.config for run in runs)


def test_a_comma_in_quotes_or_brackets_is_part_of_a_value():
    runs = plan("""league.opponents=["pimc:worlds=1,history=false",past],'a,b',it's""")
    assert [run.config.league.opponents for run in runs] == [
        ("pimc:worlds=1,history=false", "past"),
        ("a,b",),
        ("it's",),
    ]


def test_any_values_get_folders_of_their_own_inside_the_sweeps():
    values = ["../../up", "a/b", "a_b", "A_b", "..", "شكبة", "كارطة", "x" * 300, "x" * 301, "$(ls)"]
    names = [run.folder.parent for run in plan(f"init={','.join(values)}")]
    assert len({name.name.lower() for name in names}) == len(values)
    for name in names:
        assert name.parent == Path("out")
        assert re.fullmatch(r"init=[\w.-]{1,50}", name.name, re.ASCII)


@pytest.mark.parametrize(
    ("override", "reason"),
    [
        ("ppo.clip=0.1,7", '"ppo.clip" should be less than or equal to 1'),
        ("ppo.clp=0.1,0.2", 'Did you mean "ppo.clip"'),
        ("ppo.clip=0.1,1e-1", "repeats an earlier value"),
        ("ppo.clip=0.1,0.1", "repeats an earlier value"),
        ("ppo.clip=0.1,", "empty value"),
        ("steps=1,000,000", "ambiguous"),
        ("seed=1,2", "with `seeds`"),
        ("0.1,0.2", "key=value"),
        (f"seed={2**63 - 1}", '"seed" should be less'),
        ("steps=" + ",".join(map(str, range(1, 6000))), "11,998 runs, and the limit is 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_grid_is_refused(override, reason):
    with pytest.raises(ShkobbaError, match=reason):
        plan(override, seeds=2)


def test_a_setting_is_left_out_of_the_combinations_that_it_does_not_apply_to():
    mine = f"{Path(__file__).parents[3] / 'examples' / 'own_method.py'}:Reinforce"
    runs = plan(f"method=ppo,{mine}", "options.entropy=0.1,0.2", "ppo.clip=0.1")
    assert [(run.config.options, run.config.ppo.clip) for run in runs] == [
        ({}, 0.1),
        ({"entropy": 0.1}, 0.2),
        ({"entropy": 0.2}, 0.2),
    ]
    assert runs[0].folder == Path("out/method=ppo/seed-0")
    runs = plan(f"method=ppo,{mine}", "options.entrpy=0.1", "ppo.learning_rate=0.25")
    assert [run.config.options for run in runs] == [{}, {"entrpy": 0.1}]  # Its check refuses that.
    assert [run.config.method_settings["learning_rate"] for run in runs] == [0.25, 0.25]
    runs = plan("network.model=null,my.py:Net", "network.options.width=8", "network.hidden=[4]")
    assert [(run.config.network.options, run.config.network.hidden) for run in runs] == [
        ({}, (4,)),
        ({"width": 8}, None),
    ]
