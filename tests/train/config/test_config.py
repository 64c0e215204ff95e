import pytest

from shkobba_env import ShkobbaError
from shkobba_train import load_config
from shkobba_train.config.reading import config_to_yaml, shipped_configs

CLEAN = "steps: 1000000\nrules:\n  players: 4\nppo:\n  learning_rate: 0.0003\n"


@pytest.fixture
def read(tmp_path):
    def read(content, *overrides, name="my.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(tmp_path / name, overrides)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("0.0003", "3e-4"),
        CLEAN.replace("1000000", "1e6"),
        CLEAN.replace("1000000", "1_000_000"),
        CLEAN.replace("1000000", "1,000,000"),
        CLEAN.replace("rules:\n  players", "rules.players"),
        f"---\n{CLEAN}league:\n",
    ],
)
def test_a_config_as_people_save_it_reads_like_a_clean_one(saved, read):
    assert read(saved, name="my.yml") == read(CLEAN)
    assert (read(CLEAN).steps, read(CLEAN).ppo.learning_rate) == (10**6, 3e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "seed: 1\nppo:\n  learning_rat: 1\n",
            'my.yaml, line 3: unknown key "ppo.learning_rat". Did you mean "ppo.learning_rate"',
        ),
        ("players: 4", 'Did you mean "rules.players"'),
        ("seed: 1\nseed: 2", 'line 2: "seed" is given twice; first at .*line 1'),
        ("ppo: {clip: 0.1}\nppo.clip: 0.2", '"ppo.clip" is given twice'),
        ("steps: lots", "line 1: \"steps\" should be a valid integer, not 'lots'"),
        ("steps: 1.5", '"steps" should be a valid integer'),
        ("steps: true", '"steps" should be a valid integer'),
        ("steps: 1e999", '"steps" should be a valid integer'),
        ("steps:", '"steps" should be a valid integer, not nothing'),
        ("workers: 0", '"workers" should be greater than or equal to 1'),
        ("rules:\n  players: 3", 'line 2: "rules.players" should be 2 or 4'),
        ("ppo:\n  entropy: inf", '"ppo.entropy" should be a finite number'),
        ("evaluation:\n  rounds: 101", '"evaluation.rounds" should be a multiple of 2'),
        ("network:\n  body: Net", "import path"),
        ("ppo: 3", '"ppo" is a section'),
        ("version: 5", '"version" should be less than or equal to 4'),
        ("# Entraînement".encode("cp1252"), "not valid UTF-8"),
        ("evaluation: {settings: [sample]}", "should have settings of the agent"),
        ("league: {partners: greedy, partner_share: 1}", "needs four players"),
        ("rules.players: 4\nleague.partners: greedy", "need each other"),
        ("", "is empty"),
        ("- steps", "key: value"),
        ("steps: [1", "not valid YAML"),
        ("seed: [[1]]", "plain value"),
        ("seed: &a [*a]", "nested too deeply"),
        ("steps: 100.000", 'line 1: "steps": 100.000 is ambiguous.* 100000 or 100'),
        ("network:\n  hidden: 256,128", r"brackets: \[256,128\]"),
        ("play:\n  targets: 11, 21", r"brackets: \[11,21\]"),
        ("ppo:\n  <<: 3", 'line 2: "<<" takes the alias of a mapping'),
        ("pppo: &both {value_weight: 1}\nsearch: {<<: *both}", 'unknown key "pppo"'),
        ("unused: &both {value_weight: 1}", 'unknown key "unused"'),
        ("options: 3", '"options" is a section'),
        ("options:\n  a: 1\n  a: 2", 'line 3: "options.a" is given twice'),
        ("options:\n  sizes: 256,128", 'line 2: "options.sizes": 256,128 is ambiguous'),
        ("options: {most: .inf}", "not a finite number"),
        ("options: {a: 1}\noptions.a.b: 2", '"a" has no keys inside it'),
        pytest.param(
            "options:\n  a0: &a0 [1]\n"
            + "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases repeat too much",
            id="billions",
        ),
        ("seed: !!python/object/apply:os.abort []", '"seed" should be a valid integer'),
        pytest.param("seed:\n" + "- " * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 70_000, "the limit is 64 KiB", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message, read):
    with pytest.raises(ShkobbaError, match=message):
        read(text)


def test_overrides_come_before_the_file(read):
    config = read(CLEAN, "steps=2e3", "network.hidden=[8, 4]", "league.opponents=pimc:worlds=2")
    assert (config.steps, config.network.hidden, config.rules.players) == (2000, (8, 4), 4)
    assert config.league.opponents == ("pimc:worlds=2",)


@pytest.mark.parametrize(
    ("override", "message"),
    [("stepz=1", 'override "stepz=1".*"steps"'), ("steps", "key=value"), ("seed=-1", '"seed"')],
)
def test_a_wrong_override_is_named(override, message, read):
    with pytest.raises(ShkobbaError, match=message):
        read(CLEAN, override)


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_config_survives_being_written_to_a_run_folder(name, read):
    assert read(config_to_yaml(load_config(name))) == load_config(name)


@pytest.mark.parametrize(
    ("name", "override", "key", "value"),
    [
        ("hard", "rules.target=21", "play.targets", []),
        ("hard-2v2", "rules.players=2", "league.as_partner", 0),
        ("quickstart", "network.model=mine.py:Net", "network.hidden", None),
    ],
)
def test_an_override_wins_over_a_setting_of_the_file_that_contradicts_it(
    name, override, key, value
):
    assert load_config(name).flattened()[key] != value
    assert load_config(name, [override]).flattened()[key] == value


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("version: 1", "network.features", 0),
        ("version: 1\nnetwork: {features: 1}", "network.features", 1),
        ("version: 1\ninit: hard", "network.features", None),
        ("version: 2", "network.features", None),
        ("version: 1", "optimiser", "adam"),
        ("version: 2\nppo.clip: 0.1", "ppo.advantages", "gae"),
        ("version: 2\nleague.opponents: hard", "league.opponents", ["hard:release=2"]),
        ("version: 3\nleague.opponents: hard", "league.opponents", ["hard:release=3"]),
        ("version: 3\ninit: hard", "init", "hard:release=3"),
        ("play.reward: a:b", "ppo.advantages", "gae"),
        ("version: 1\nprecision: bfloat16\nnetwork.body: a:b", "precision", "float32"),
        ("league.opponents: hard:forgets=0.1,slack=0.1", "league.opponents", ["hard:strength=70"]),
    ],
)
def test_a_config_of_an_earlier_release_keeps_its_meaning(text, key, value, read):
    assert read(text).flattened()[key] == value
    assert read(config_to_yaml(read(text))) == read(text)


def test_a_missing_config_suggests_a_shipped_one():
    with pytest.raises(ShkobbaError, match='Did you mean "quickstart"'):
        load_config("quikstart")


def test_a_merge_key_fills_in_what_a_section_does_not_say(read):
    config = read(
        "gentle: &gentle {learning_rate: 1e-4, value_weight: 0.1}\n"
        "ppo: &ppo\n  value_weight: 0.2\n  <<: *gentle\n"
        "search:\n  <<: [*ppo, *gentle]\n  learning_rate: 1e-5\n"
    )
    assert (config.ppo.learning_rate, config.ppo.value_weight) == (1e-4, 0.2)
    assert (config.search.learning_rate, config.search.value_weight) == (1e-5, 0.2)


OWN_CODE = "method: mine.py:Mine\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("256", 256), ("-1", -1), ("010", 10), ("1_000", 1000), ("1e6", 10**6), ("1.0", 1.0)],
        *[("3e-4", 3e-4), ("1e-5", 1e-5), (".5", 0.5), ("1e30", 1e30), ("true", True)],
        *[("no", False), ("null", None), ("None", None), ("none", "none"), ("gelu", "gelu")],
        *[("'256'", "256"), ('"3e-4"', "3e-4"), ("'None'", "None"), ("'1,2'", "1,2"), ("''", "")],
        *[("[64, 1e-3, a]", [64, 1e-3, "a"]), ("[{n: 1}, {n: 2}]", [{"n": 1}, {"n": 2}])],
    ],
)
def test_an_option_of_ones_own_is_read_as_it_is_meant_and_stays_so(text, value, read):
    for config in (read(f"{OWN_CODE}options:\n  x: {text}"), read(OWN_CODE, f"options.x={text}")):
        assert repr(config.options) == repr({"x": value})
        assert repr(read(config_to_yaml(config)).options) == repr({"x": value})


def test_an_override_changes_one_option_or_replaces_them_all(read):
    text = f"{OWN_CODE}options:\n  width: 8\n  attention: {{heads: 2, layers: 1}}\n"
    config = read(text, "options.attention.heads=4", "options.norm.kind=rms")
    wanted = {"width": 8, "attention": {"heads": 4, "layers": 1}, "norm": {"kind": "rms"}}
    assert config.options == wanted
    assert config.flattened()["options.attention.heads"] == 4
    assert read(text, "options.b=2", "options={a: 1}").options == {"a": 1, "b": 2}
    assert read(text, "options=").options == {}
