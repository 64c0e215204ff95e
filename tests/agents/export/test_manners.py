"""The dial, the prizes and the end of a match in both JavaScript entries, against Python."""

from collections import Counter

import numpy as np
import pytest
from javascript.comparing import agreement
from javascript.running import SCRIPTS, linked, moves_in, node, plain
from positions_by_hand import tenth_diamond

from benchmarks.levels import match_points, play_rounds
from shkobba_agents import Agent, load_agent
from shkobba_agents.candidates import join, list_candidates, states_of, take
from shkobba_agents.wrappers.dial import Dial
from shkobba_env import Move, Rules

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]

ENTRIES = pytest.mark.parametrize("entry", ["createBot", "loadBot"])


@pytest.fixture(scope="module")
def near_the_end():
    """Turns with a choice, where a side is about to win: half of them with a winning point."""
    scores, counter = np.random.default_rng(0).integers([8, 0], 11, (150, 2)), load_agent("counter")
    counter.reseed(0)
    parts = [play_rounds([counter] * 2, Rules(win_by=by), scores, len(scores))[1] for by in (1, 2)]
    views = join(parts)
    candidates = list_candidates(states_of(views))
    can_win = candidates.total(match_points(states_of(views), candidates).astype(int)) > 0
    rows = [np.flatnonzero((can_win == each) & (candidates.sizes > 1)) for each in (True, False)]
    return take(views, np.concatenate([np.random.default_rng(0).choice(x, 100) for x in rows]))


@ENTRIES
def test_hard_ends_a_match_as_pythons_does(answers, exported, hard, on_graph, near_the_end, entry):
    hard = hard if entry == "createBot" else on_graph
    given = answers(exported, plain(near_the_end), level=None, entry=entry)
    assert agreement(hard, near_the_end, moves_in(given)).same >= len(near_the_end) - 2
    gaps = [move["value"] for each in given for move in each["moves"]]
    assert np.quantile(np.abs(gaps - hard.assess(near_the_end).values), 0.98) < 0.02
    control = agreement(load_agent("hard:sensible=false"), near_the_end, moves_in(given))
    assert control.same < len(near_the_end) - 10


def test_expert_takes_a_winning_point(answers, exported, near_the_end):
    views = near_the_end[:100][near_the_end[:100]["state"]["scores"][:, 1] < 4][:12]
    options = {"level": "expert", "worlds": 2}
    given = answers(exported, plain(views), options, entry="createBot", assess=True)
    candidates = list_candidates(states_of(views))
    winning = candidates.moves[match_points(states_of(views), candidates)]
    assert [Move.parse(move).code in winning for move in moves_in(given)] == [True] * 12


@ENTRIES
def test_the_tenth_diamond_is_taken_where_it_wins(answers, exported, hard, entry):
    views = [
        tenth_diamond(Rules(n, ten_diamonds_wins=wins)) for wins in (True, False) for n in (2, 4)
    ]
    given = answers(exported, views, level=None, entry=entry)
    values = [move["value"] for each in given for move in each["moves"]]
    np.testing.assert_allclose(values, hard.assess(views).values, atol=0.05)
    weakest = answers(exported, views[:2] * 5, {"strength": 0}, entry=entry)
    assert set(moves_in(given[:2] + weakest)) == {"2h:2d"}


class Witness(Agent):
    """Keeps the views that the dial asks it about."""

    def act(self, views):
        self.shown = plain(views)
        return np.full(len(views), -1)


def lapses_in_python(views, strength):
    witness = Witness()
    actions = Dial(witness, strength, seed=0).act(views)
    candidates = list_candidates(states_of(views))
    glances = iter(candidates.moves[candidates.rows_of_actions(actions)])
    thoughts = iter(getattr(witness, "shown", []))
    return [next(thoughts) if each < 0 else str(Move.from_code(next(glances))) for each in actions]


def habits(lapses, views):
    """Of each turn: whether it was a glance, had no history, and how many cards were mixed up."""

    def habit(lapse, view):
        if isinstance(lapse, str):
            return 1, 0, 0
        wrong = {*lapse["piles"][0], *lapse["piles"][1]} - {*view["piles"][0], *view["piles"][1]}
        assert not [card for card in wrong if card[0] == "7" or card[-1] == "d"]
        return 0, bool(view["moves"]) and not lapse["moves"], len(wrong)

    return np.array(list(map(habit, lapses, views)))


@pytest.fixture
def dial(tmp_path):
    return linked("play/dial.mjs", tmp_path)


def test_attention_lapses_as_often_as_in_python(dial, views):
    given = plain(views)
    ours = habits(lapses_in_python(views, 50), given)
    gaps = habits(node(SCRIPTS / "lapses.mjs", dial, 50, stdin=given), given) - ours
    assert (ours.mean(axis=0) > 0.15).all()
    assert (np.abs(gaps.mean(axis=0)) < 3.5 * gaps.std(axis=0) / len(gaps) ** 0.5).all()


def test_a_glance_plays_the_moves_that_pythons_does(dial, views):
    def kinds(lapses):
        """Each view's moves, with no regard to which plain suit."""
        return Counter(
            (turn // 40, move.translate(str.maketrans("sc", "hh")))
            for turn, move in enumerate(lapses)
        )

    some = take(views, np.arange(150).repeat(40))
    ours = kinds(lapses_in_python(some, 0))
    theirs = kinds(
        node(
            SCRIPTS / "lapses.mjs",
            dial,
            0,
            stdin=[view for view in plain(some[::40]) for _ in range(40)],
        )
    )
    assert ours.keys() == theirs.keys()
    assert len(ours) > 200


@ENTRIES
def test_a_level_is_its_strength_and_the_top_is_hard(answers, exported, views, entry):
    def moves(options):
        return moves_in(answers(exported, plain(views[:40]), options, entry=entry))

    assert moves("easy") == moves({"strength": 40}) != moves("hard") == moves({"strength": 100})


@ENTRIES
def test_a_bad_level_or_strength_is_rejected_with_its_cause(answers, exported, views, entry):
    causes = [
        ({"strength": 101}, "The strength must be a number from 0 to 100, not 101."),
        ({"strength": -0.5}, "not -0.5."),
        ({"strength": "40"}, 'not "40".'),
        ({"strength": None}, "not null."),
        ({"level": "Hard"}, 'not "Hard".'),
        ({"level": "easy", "strength": 40}, "Give a level or a strength, not both."),
    ]
    options = [each for each, _ in causes]
    given = answers(exported, plain(views[:1]) * len(causes), options, entry=entry)
    for answer, (_, cause) in zip(given, causes, strict=True):
        assert answer["error"].startswith("RangeError: ")
        assert answer["error"].endswith(cause)
