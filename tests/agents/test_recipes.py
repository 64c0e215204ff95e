"""Taking an agent in any form, its fingerprint, and mixtures."""

import json
import pickle
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from promises.releases import RELEASES

from shkobba_agents import fingerprint, load_agent, mixture, policy_agent
from shkobba_agents.external.bots import BotError
from shkobba_agents.external.trust import code_in
from shkobba_agents.loading.migrations import current_fingerprint, reported_fingerprint
from shkobba_agents.loading.recipes import Recipe
from shkobba_agents.paths import SHIPPED_FILES
from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE, BatchEnv, Game, Rules, ShkobbaError
from shkobba_eval import duel

CELL = """
PLACE = 0
def pick(moves):
    return moves[PLACE]
class Bot:
    def __init__(self, depth=1):
        self.depth = depth
    def choose(self, view):
        return pick(view["legal"])
"""


def from_a_cell(text=CELL, file="cell-1"):
    names = {"__name__": "__main__"}
    exec(compile(text, file, "exec"), names)
    return names["Bot"]


class Picker:
    """Plays the legal move at one place, and notes the turns that it is asked about."""

    def __init__(self, place):
        self.place, self.seen, self.is_closed = place, [], False

    def choose(self, view):
        self.seen.append(view)
        return view["legal"][self.place]

    def close(self):
        self.is_closed = True


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("hard:release=3,strength=40", "easy:release=3"),
        ("hard:sample=TRUE,solver_worlds=1e1", "hard:solver_worlds=10,sample=true"),
        ("greedy+counter", ("greedy", "counter")),
    ],
)
def test_one_agent_has_one_fingerprint_however_it_is_given(one, other):
    assert fingerprint(one) == fingerprint(other)


def test_a_loaded_agent_has_the_fingerprint_of_its_spec():
    for spec in ("hard", "pimc:worlds=2"):
        assert fingerprint(load_agent(spec)) == fingerprint(spec)


def test_agents_that_play_differently_have_different_fingerprints():
    specs = [
        *("hard:release=3", "hard:release=2", "easy:release=2", "expert", "expert:within=none"),
        *("hard:history=false", "pimc", "pimc:worlds=2", "greedy+counter", "greedy+random"),
    ]
    assert len(set(map(fingerprint, specs))) == len(specs)


def test_a_fingerprint_never_changes():
    """Stored results hold them."""
    assert fingerprint("hard:release=3") == "07ba2ca1a0eba6c9"
    assert fingerprint("greedy") == "71b8647d0fc1f5aa"


def test_files_may_move_but_not_change(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        shutil.copy(SHIPPED_FILES[2], f"{name}.safetensors")
        Path(f"{name}.py").write_text(f"{CELL}\nraise SystemExit('It was run.')")
    assert fingerprint("a.safetensors") == fingerprint("b.safetensors")
    assert fingerprint("py:a.py:Bot") == fingerprint("py:b.py:Bot")
    Path("b.py").write_text(CELL)
    assert fingerprint("py:a.py:Bot") != fingerprint("py:b.py:Bot")

    taken = Recipe.of("a.safetensors")
    before = taken.fingerprint
    shutil.copy(SHIPPED_FILES[4], "a.safetensors")
    assert fingerprint("a.safetensors") != before
    with pytest.raises(ShkobbaError, match="changed as the work began"):
        taken.load()


def test_a_class_in_a_notebook_is_known_by_its_code_and_its_attributes():
    usual = fingerprint(from_a_cell()())
    assert fingerprint(from_a_cell(f"\n# Run again.\n{CELL}", "cell-2")()) == usual
    assert fingerprint(pickle.loads(pickle.dumps(Recipe.of(from_a_cell()()))).source) == usual
    edits = [("PLACE = 0", "PLACE = -1"), ("moves[PLACE]", "min(moves)"), ("depth=1", "depth=2")]
    others = [from_a_cell(CELL.replace(*edit))() for edit in edits] + [from_a_cell()(depth=3)]
    assert len({usual, *map(fingerprint, others)}) == 5


def test_what_cannot_be_read_matches_nothing_unless_it_states_a_fingerprint():
    bot = from_a_cell()(depth=threading.Lock())
    assert fingerprint(bot) != fingerprint(bot)
    with pytest.raises(ShkobbaError, match="cannot be sent to another process"):
        pickle.dumps(Recipe.of(bot))
    bot.fingerprint = "v2"
    assert fingerprint(bot) == "v2"


def test_a_policy_is_known_by_its_weights_and_its_settings():
    weights = np.zeros((OBSERVATION_SIZE, NUM_ACTIONS), dtype=np.float32)

    def policy(observations):
        return observations @ weights

    agent = policy_agent(policy)
    before = fingerprint(agent)
    duel(agent, "random", rounds=2, quiet=True)
    assert fingerprint(agent) == before != fingerprint(policy_agent(policy, solver=True))
    weights[0, 0] = 1
    assert fingerprint(agent) != before


@pytest.mark.parametrize("number", [2, 3])
def test_the_digests_of_earlier_releases_are_recognised(number, monkeypatch):
    monkeypatch.chdir(RELEASES[number])
    setups = json.loads(Path("handicaps-report/resume.json").read_text())["setups"]
    [(level,)] = (each for name, each in setups.items() if name.startswith(("hard", "easy")))
    strength = {2: 85, 3: 40}[number]
    then = fingerprint(f"hard:release={number},strength={strength}")
    assert reported_fingerprint(level["spec"], level["sha256"], number) == then
    assert reported_fingerprint(level["spec"], {"hard-2.safetensors": "0"}, number) != then


def test_a_runs_digest_of_hard_says_which_release_it_was():
    digests = json.loads((RELEASES[3] / "runs/response/shkobba-run.json").read_text())["digests"]
    assert current_fingerprint("hard", digests["hard"]) == fingerprint("hard:release=3")
    assert current_fingerprint("hard", DIGEST_OF_HARD_2) == fingerprint("hard:release=2")
    assert current_fingerprint("easy", digests["hard"]) == digests["hard"]


DIGEST_OF_HARD_2 = "c484b2e2d369"
"""By the formula of release 2: the SHA-256 of its kind, its name and its two files' digests."""


def test_partners_take_a_seat_each_and_need_four_players():
    first, second, game = Picker(0), Picker(0), Game(Rules(4), seed=0)
    with Recipe.of((first, second)).playing() as side:
        while not game.rounds:
            game.play(side.choose(game.view(game.turn)))
        with pytest.raises(ShkobbaError, match="Partners need four players"):
            side.choose(Game(seed=0).view(0))
    assert [{view["seat"] for view in each.seen} for each in (first, second)] == [{0, 1}, {2, 3}]
    assert not first.is_closed


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Picker, "write Picker()"),
        (len, "see policy_agent"),
        (("greedy", "greedy+counter"), "two seats at most"),
        ("greedy+countr", 'Did you mean "counter"'),
    ],
)
def test_what_is_no_agent_is_refused(given, message):
    with pytest.raises(ShkobbaError, match=message):
        Recipe.of(given)


def test_a_partner_that_runs_code_needs_trust():
    specs = ["greedy+py:bot.py:Bot", "greedy + cmd:./bot", "greedy+counter"]
    assert code_in(specs) == specs[:2]


def test_history_false_reaches_the_solver_of_any_agent():
    game, greedy = Game(seed=1), load_agent("greedy")
    while game.view(game.turn)["deck_size"] > 6 or sum(game.view(0)["hand_sizes"]) > 5:
        game.play(greedy.choose(game.view(game.turn)))
    witness = load_agent("greedy:solver=equilibrium,history=false")
    keys, shown = witness.route(BatchEnv.from_views(game.view(game.turn)).views())
    assert (witness.parts[keys[0]].__class__, shown["history"]["size"][0]) == (type(greedy), 0)


def test_a_mixture_draws_one_member_for_each_match_by_its_weights():
    first, last = Picker(0), Picker(-1)
    batch, population = BatchEnv(400, seed=0), mixture({first: 3, last: 1}, seed=0)
    batch.reset()
    population.act_in(batch.views(), np.arange(400))
    assert 270 < len(first.seen) < 330

    for member in (first, last):
        member.seen.clear()
    used = set()
    for seed in range(8):
        duel(population, "greedy", matches=2, seed=seed, quiet=True)
        used.add((bool(first.seen), bool(last.seen)))
        first.seen, last.seen = [], []
    assert used == {(True, False), (False, True)}


def test_asked_for_single_moves_a_mixture_keeps_its_member_for_the_round():
    first, last = Picker(0), Picker(-1)
    population, used = mixture([first, last], seed=0), set()
    for seed in range(10):
        game, first.seen, last.seen = Game(Rules(cut=False), seed=seed), [], []
        while not game.rounds:
            view = game.view(game.turn)
            game.play(population.choose(view) if game.turn else view["legal"][0])
        used.add((len(first.seen), len(last.seen)))
    assert used == {(18, 0), (0, 18)}


@pytest.mark.parametrize("members", [{}, {"greedy": -1, "counter": 2}, {"greedy": "all"}, "greedy"])
def test_a_mixture_needs_weights_that_can_be_chances(members):
    with pytest.raises(ShkobbaError, match="a mixture"):
        mixture(members)


def test_an_object_may_state_its_chances():
    class Mixed(Picker):
        def chances(self, view):
            return dict(zip(view["legal"], self.place, strict=True))

    views = BatchEnv.from_views(Game(seed=0).view(0)).views()  # The cut: keep or throw.
    assert load_agent(Mixed([0.25, 0.75])).chances(views).tolist() == [0.25, 0.75]
    with pytest.raises(BotError, match="add up to 1"):
        load_agent(Mixed([0.25, 0.25])).chances(views)
