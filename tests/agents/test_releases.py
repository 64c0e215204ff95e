"""`hard:release=N` names a release's level for good. tests/promises checks their moves."""

import pytest
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.bot import Bot
from shkobba_agents.loading import levels
from shkobba_agents.loading.specs import AgentSpec
from shkobba_agents.paths import RELEASED_WEIGHTS
from shkobba_env import Rules, ShkobbaError

DIGESTS = {
    (1, 2): "e91661f3055ed23d8337a5913f977ea87271ff3dae8ba304e116e3f4e343b726",
    (1, 4): "5924684809dd74d80faa3ab504ede18630dbb00961908ca4c20769536c4caff5",
    (2, 2): "b0c358244a399cd78562ebf9896c810288fd763bdf4494f7a47c62e1e7e045a6",
    (2, 4): "ebffc03f0640ec0ee2a2ccef4bf09bdae4e09d4dbd040a59abda50be55f21020",
    (3, 2): "300b4af3f963cce9555c9ff7eea65401b3e835d8fd0a99e78b58c4a0afc32763",
    (3, 4): "8057b197f52d542e61e2c10511bdda1200f4393786569e2882151f738f99f4fb",
    (4, 2): "300b4af3f963cce9555c9ff7eea65401b3e835d8fd0a99e78b58c4a0afc32763",
    (4, 4): "9467dd55a8a1f077bf080c4f39f24d02ae163bbf8ce07dd606012ec64779292f",
}


@pytest.mark.parametrize("release", RELEASED_WEIGHTS)
def test_a_release_keeps_its_networks(release):
    assert AgentSpec.parse(f"hard:release={release}").digests() == {
        f"hard-{players}.safetensors": DIGESTS[release, players] for players in (2, 4)
    }


def test_a_release_has_its_own_settings_and_others_go_on_top():
    views = views_of(games_in_play(Rules(), 600))

    def moves(spec):
        return load_agent(spec, seed=0).act(views).tolist()

    assert moves("easy:release=1") != moves("easy:release=3") == moves("hard:strength=40")
    assert moves("easy:release=1,strength=70") == moves("medium:release=1")
    assert load_agent("hard:release=1").bot == Bot(solver=True)
    assert load_agent("expert:release=1").bot == levels.RELEASES[1]["expert"]
    assert levels.weights_named("Hard:release=1") == RELEASED_WEIGHTS[1]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("easy:release=99", "there is no release 99. This version has: 1"),
        ("hard:release=first", "release=first is wrong"),
        ("hard:relase=1", "It takes: .*release"),
        ("pimc:release=1", 'no setting "release"'),
    ],
)
def test_an_unknown_release_is_refused_by_name(spec, message):
    with pytest.raises(ShkobbaError, match=message):
        load_agent(spec)
