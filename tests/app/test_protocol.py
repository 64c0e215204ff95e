"""One set of cases for both who speak the protocol: `shkobba bot` and an export's shkobba.js."""

import json
import sys

import pytest
import quickjs
from command_line import shkobba
from javascript.fixtures import exported  # noqa: F401
from positions_by_hand import game_with, view_with
from random_play import played

from shkobba_agents import load_agent
from shkobba_env import Game, Rules

pytestmark = pytest.mark.slow

VIEW = view_with("7d 2c", "3s 4h")
MOVE = {"move": "7d:3s+4h"}

ROUND = {
    "cut": {"card": "5d", "choice": "keep"},
    "table": ["3s", "4h", "9c", "10c"],
    "deals": [[["5d", "7d", "2c"], None]],
    "moves": [],
}


def recorded(*moves, **options):
    return json.dumps({"record": {"version": 1, "rounds": [ROUND | {"moves": moves}]}} | options)


def line(view=VIEW, **options):
    return json.dumps(view | options, ensure_ascii=False)


def with_text(text):
    return f"{{{text}, {line()[1:]}"


def without(*keys):
    return json.dumps({key: value for key, value in VIEW.items() if key not in keys})


def refusal(code, **more):
    return {**more, "code": code}


CASES = {
    "a view": (line(), MOVE),
    "spaces and a byte-order mark": (f"\ufeff {line()} ", MOVE),
    "an app's own keys": (line(table_name="قهوة", own={"a": [1]}), MOVE),
    "null options": (line(level=None, strength=None, assess=None), MOVE),
    "no hint": (line(assess=False), MOVE),
    **{
        f"the id {given!r}": (line(id=given), {"id": given, **MOVE})
        for given in (7, 0, None, "é\u2028", 1.5, {"game": [1, "x"]})
    },
    "half a surrogate pair as id": (with_text(r'"id": "\ud800"'), {"id": "\ud800", **MOVE}),
    **{f"level {level}": (line(level=level), MOVE) for level in ("easy", " Hard", "expert")},
    **{f"strength {each}": (line(strength=each), MOVE) for each in (0, 12.5, 100)},
    "a record": (recorded(id=3, level="hard"), {"id": 3, **MOVE}),
    "a record with a limit": (recorded(legal=["2c"]), {"move": "2c"}),
    "an app's own record": (line(record="12 wins"), MOVE),
    "a limit": (line(legal=["2C", "7h"], strength=50), {"move": "2c"}),
    "no legal move listed": (line(legal=["7d"]), refusal("bad_view")),
    "a record with an illegal move": (recorded("7d"), refusal("bad_view")),
    "a record without the mover's hand": (recorded("2c"), refusal("bad_view")),
    "rules beside a record": (recorded(rules={"target": 21}), refusal("bad_view")),
    "a review without a record": (line(review=0), refusal("bad_review")),
    "a review of a faulty record": (recorded("7d", review=0), refusal("bad_view")),
    **{f"review {it!r}": (recorded(review=it), refusal("bad_review")) for it in (2, True, "Ali")},
    "words": ("hello", refusal("bad_json")),
    "a NUL": ("\0", refusal("bad_json")),
    "a cut line": (line(id=1)[:-9], refusal("bad_json")),
    "NaN": (with_text('"id": NaN'), refusal("bad_json")),
    "a number that overflows": (with_text('"id": 1e999'), refusal("bad_json")),
    "a repeated key": (with_text('"seat": 0'), refusal("bad_json")),
    "too deep": (with_text(f'"id": {"[" * 40}{"]" * 40}'), refusal("bad_json")),
    "too long": (line(id="x" * 1_000_000), refusal("bad_json")),
    "a list": ("[]", refusal("bad_view")),
    "null": ("null", refusal("bad_view")),
    "missing keys": (without("hand", "piles"), refusal("bad_view")),
    "a card twice": (line(id=8, table=["7d", "4h"]), refusal("bad_view", id=8)),
    "history for moves": (without("moves")[:-1] + ', "history": []}', refusal("bad_view")),
    "a bad view before a bad level": (line(hand=[], level="pro"), refusal("bad_view")),
    "another seat's turn": (line(Game(seed=0).view(1)), refusal("not_to_move")),
    "a finished match": (line(played(1000).view(0)), refusal("not_to_move")),
    "scores that have won": (line(scores=[11, 3]), refusal("not_to_move")),
    "an unknown level": (line(id="a", level="pro"), refusal("bad_level", id="a")),
    "a list for a level": (line(level=["easy"]), refusal("bad_level")),
    "a level and a strength": (line(level="easy", strength=0), refusal("bad_level")),
    **{
        f"the strength {each!r}": (line(strength=each), refusal("bad_strength"))
        for each in (-1, 100.5, "40", True)
    },
    **{f"assess {each!r}": (line(assess=each), refusal("bad_assess")) for each in ("true", 1)},
}


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    def answers(lines):
        (path := tmp_path_factory.mktemp("server") / "input").write_text("\n".join(lines), "utf-8")
        with path.open() as file, pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", file)
            return list(map(strict, shkobba("bot", "hard").out.splitlines()))

    return answers


@pytest.fixture(scope="module")
def script(exported):  # noqa: F811
    engine = quickjs.Context()
    engine.eval((exported / "shkobba.js").read_text("utf-8"))
    return lambda lines: [strict(engine.eval(f"Shkobba.call({json.dumps(x)})")) for x in lines]


@pytest.fixture(params=["server", "script"])
def answers(request):
    return request.getfixturevalue(request.param)


def test_each_line_gets_its_move_or_its_code(answers):
    given = dict(zip(CASES, answers([text for text, _ in CASES.values()]), strict=True))
    errors = {name: answer.pop("error") for name, answer in given.items() if "code" in answer}
    assert given == {name: answer for name, (_, answer) in CASES.items()}
    assert '"hand"' in errors["missing keys"]
    assert '"piles"' in errors["missing keys"]


def test_a_hint_has_the_chance_and_each_move_and_the_dial_does_not_weaken_it(answers):
    options = {}, {"level": "easy"}, {"strength": 0}, {"level": "expert"}
    hint, easy, weakest, expert = answers([line(id=1, assess=True, **each) for each in options])
    assert hint == easy == weakest
    for answer in (hint, expert):
        assert list(answer) == ["id", "move", "chance", "moves"]
        lay, sweep = answer["moves"]
        assert sorted(sweep) == ["move", "probability", "reasons", "sweep_chance", "value"]
        assert (answer["move"], sweep["reasons"]) == (MOVE["move"], ["shkobba", "takes_hayya"])
        assert sweep["probability"] + lay["probability"] == pytest.approx(1)
        assert sweep["value"] > lay["value"]
        assert 0.5 < answer["chance"] < 1


def test_only_a_sure_win_has_the_chance_one(answers):
    last_card = game_with("5h", "5s", others="", deck_size=0, piles=(None, "1d 1h")).view(0)
    won, likely = answers([line(view, scores=[10, 0], assess=True) for view in (last_card, VIEW)])
    assert (won["chance"], won["moves"][0]["reasons"][0]) == (1, "wins_match")
    assert 0.95 < likely["chance"] < 1


def test_both_give_the_same_hints(server, script):
    lines, greedy = [], load_agent("greedy")
    for players in (2, 4):
        game = Game(Rules(players=players), seed=players)
        while not game.rounds:
            view = game.view(game.turn) | {"scores": [4, 7]}
            if players == 2 or view["deck_size"]:  # Four players' last deal is sampled.
                listed = view["legal"][len(lines) % 4 // 2 :] or None
                lines.append(line(view, assess=True, legal=listed))
            game.play(greedy.choose(view))
    for ours, theirs in zip(server(lines[::2]), script(lines[::2]), strict=True):
        assert ours["move"] == theirs["move"]
        assert ours["chance"] == pytest.approx(theirs["chance"], abs=0.005)
        for move, twin in zip(ours["moves"], theirs["moves"], strict=True):
            assert move.pop("reasons") == twin.pop("reasons")
            assert move == pytest.approx(twin, abs=0.02)


def test_both_review_a_record_alike(server, script):
    """Seat 0 lays a two where its seven of diamonds could take."""
    deals = [[["5d", "7d", "2c"], ["7h", "10h", "1s"]]]
    round_ = ROUND | {"deals": deals, "moves": ["2c", "7h:3s+4h", "7d"]}
    record = {"version": 1, "players": ["Amel", "Hédi"], "rounds": [round_]}
    lines = [json.dumps({"id": 1, "record": record, "review": seat}) for seat in (0, "Amel")]
    (ours, theirs), by_name = zip(server(lines), script(lines), strict=True)
    assert (ours, theirs) == by_name
    for answer in (ours, theirs):
        assert list(answer) == ["id", "moves", "loss", "agreement", "strength"]
        assert [each["move"] for each in answer["moves"]] == ["keep", "2c", "7d"]
        assert answer["moves"][1]["best"] == "7d:3s+4h"
        assert answer["moves"][1]["loss"] > 0.5
    assert ours["agreement"] == pytest.approx(theirs["agreement"])
    assert ours["strength"] == pytest.approx(theirs["strength"], abs=0.5)
