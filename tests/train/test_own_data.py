"""A method that collects its own data, seats its own players, or learns only values."""

from pathlib import Path

import numpy as np
import pytest
from tiny_runs import final_state, stopped_at, tiny

from shkobba_agents import load_agent, mixture
from shkobba_agents.models.weights import load_network
from shkobba_env import BatchEnv, ShkobbaError
from shkobba_eval import duel
from shkobba_train import Method, load_config, train
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.trainer import SIMULATED, Trainer
from shkobba_train.updates.starting import first_network

NFSP = f"{Path(__file__).parents[2] / 'examples' / 'nfsp.py'}:Nfsp"


class Traversing(Method):
    """Steps an environment of its own, and learns to play each turn's first move."""

    class Settings(Method.Settings):
        counted: int = 500

    def collect(self, random):
        batch = BatchEnv(50, episode=self.arena.episode.kind, seed=int(random.integers(2**32)))
        batch.reset()
        self.arena.count(self.settings.counted)
        self.arena.count(7, as_steps=False)
        return self.learner.encode(batch.views())

    def learn(self, inputs, progress, random):
        log_policy = self.learner.log_policy(self.learner.outputs(inputs)[0], inputs.candidates)
        self.learner.step(loss := -log_policy[inputs.candidates.starts[:-1]].mean())
        return {"loss": loss.item()}


class MonteCarloQ(Method):
    """Its players have no values. Until `policy_from`, it trains no logit."""

    class Settings(Method.Settings):
        policy_from: float = 2.0

    def player(self):
        return mixture(["random", "greedy"])

    def learn(self, rounds, progress, random):
        _, returns = rounds.gae(0.5)
        for batch in self.batches(rounds, 8, random):
            loss = (batch.values[batch.played] - batch.by_turn(returns)).square().mean()
            if progress >= self.settings.policy_from:
                loss = loss - batch.log_policy[batch.played].mean()
            figures = self.step(loss, {"q": loss}, rounds.experience, batch.turns)
        return figures


def own(method, changes=None):
    return tiny({"method": f"{__file__}:{method}"} | (changes or {}))


def trainer_for(config):
    return Trainer(config, first_network(config), ProcessGroup())


def test_a_method_that_collects_its_own_data_is_credited_with_the_moves_that_it_counts():
    trainer = trainer_for(own("Traversing"))
    first, *_, last = (trainer.update() for _ in range(5))
    assert (trainer.steps, last[SIMULATED]) == (2500, 507)
    assert last["loss"] < first["loss"]
    with pytest.raises(ShkobbaError, match="counted no moves"):
        trainer_for(own("Traversing", {"options.counted": 0})).update()


@pytest.mark.slow
def test_a_network_that_was_taught_only_values_is_published_to_play_by_them(tmp_path):
    config = own("MonteCarloQ", {"steps": 12_000, "options.learning_rate": 0.01})
    stopped_at(2, config, tmp_path)
    train(config, tmp_path, resume=True, quiet=True)
    games = BatchEnv(100, seed=0)
    games.step(games.reset().random_actions(np.random.default_rng(0)))
    candidates, probabilities, values = load_agent(tmp_path).assess(games.views())
    assert np.isfinite(values).all()
    assert (candidates.best(probabilities) == candidates.best(values)).all()
    assert duel(tmp_path, "random", rounds=400, quiet=True).margin.low > 1


def test_its_past_versions_play_as_they_did_after_resuming():
    config = own("MonteCarloQ", {"league.share": 0.5, "league.past_every": 1})
    first = trainer_for(config)
    first.update()
    resumed = Trainer(config, first.published.copy(), ProcessGroup())
    resumed.load_state_dict(first.state_dict())
    assert [each.spec.by_values for each in resumed.league.past] == [False, True]


def test_it_plays_by_its_policy_from_when_that_is_taught(tmp_path):
    trainer = trainer_for(own("MonteCarloQ", {"options.policy_from": 1e-9}))
    for by_values in (True, False):
        trainer.update()
        assert trainer.published.spec.by_values == by_values
    train(tiny({"steps": 1}), tmp_path, quiet=True)
    assert "by_values" not in load_network(tmp_path).spec.model_dump()


class Witness:
    def __init__(self):
        self.seats = []

    def choose(self, view):
        self.seats.append(view["seat"])
        return view["legal"][0]


def test_each_seat_is_played_by_the_player_that_was_chosen_for_it():
    arena, random = trainer_for(tiny()).method.arena, np.random.default_rng(0)
    chosen, greedy = random.integers(2, size=(20, 2)), load_agent("greedy")
    experience = arena.play(arena.deal(random, 20), random, [None, greedy], chosen).experience
    is_sure = np.maximum.reduceat(experience.probabilities, experience.candidates.starts[:-1]) == 1
    has_choice = experience.candidates.sizes > 1
    assert (is_sure == chosen[experience.games, experience.states["turn"]])[has_choice].all()
    with pytest.raises(ShkobbaError, match=r"chosen must number the players from 0 to 0"):
        arena.play(arena.deal(random, 20), random, [None], chosen)


def test_a_leagues_partner_is_drawn_apart_from_its_opponent():
    league = {"league.share": 0.5, "league.opponents": "greedy", "rules.players": 4}
    config = tiny(league | {"league.partners": "random", "league.partner_share": 0.25})
    random, arena = np.random.default_rng(0), trainer_for(config).method.arena
    agents, seats = arena.league.draw(4000, random)
    assert [type(each) for each in agents] == [type(load_agent(n)) for n in ("greedy", "random")]
    kinds, counts = np.unique(seats[::2], axis=0, return_counts=True)
    assert kinds.tolist() == [[-1, -1, -1, -1], [-1, -1, 1, -1], [-1, 0, -1, 0], [-1, 0, 1, 0]]
    assert counts / 2000 == pytest.approx([3 / 8, 1 / 8, 3 / 8, 1 / 8], abs=0.03)
    rounds = arena.play(arena.deal(random, 20), random)
    played = rounds.experience.games, rounds.experience.states["turn"]
    assert not rounds.seating.opponent_seats[played].any()


def test_a_mixture_in_a_league_draws_a_member_for_each_episode_by_its_weight():
    league = {"league.share": 1, "league.opponents": [mixture({Witness(): 0.8, Witness(): 0.2})]}
    arena = trainer_for(load_config("endgame", league | {"play.position": "shipped"})).method.arena
    random = np.random.default_rng(0)
    (opponent,) = arena.play(arena.deal(random, 400), random).seating.guests.agents
    often, seldom = (len(member._bot.seats) for member in opponent.members)
    assert seldom / (often + seldom) == pytest.approx(0.2, abs=0.06)


@pytest.mark.slow
def test_nfsp_halves_its_exploitability_and_resumes_with_its_buffers(tmp_path):
    small = {
        "play.rounds": 200,
        "options.batches": 8,
        "options.replay": 1000,
        "steps": 12_000,
        "network.averaging": 0,
    }
    config = load_config("endgame", {"method": NFSP, "evaluation.every": 10**9} | small)
    first, last = (
        row["exploitability"] for row in train(config, tmp_path / "a", quiet=True).table()
    )
    assert last < first / 2
    stopped_at(3, config, tmp_path / "b")
    train(config, tmp_path / "b", resume=True, quiet=True)
    assert final_state(tmp_path / "b") == final_state(tmp_path / "a")
