"""Each reason by hand, then against games that the engine plays out, then in JavaScript."""

import random
import re
from functools import cache
from itertools import islice, permutations
from math import comb
from pathlib import Path

import pytest
from javascript.fixtures import exported, needs_node  # noqa: F401
from javascript.running import SCRIPTS, node
from positions_by_hand import game_with
from random_play import EVERY_OPTION, reshuffled

from shkobba_agents import load_agent, rate_moves
from shkobba_agents.agent import read_turn
from shkobba_agents.hints.reasons import LESSER_MERITS, MERITS, REASONS, WARNINGS, explain
from shkobba_env import Game, Move, Rules, action_of
from shkobba_env.engine.cards import ALL_CARDS
from shkobba_env.engine.matches import play_in_round
from shkobba_env.engine.scoring import match_winner, score_round
from shkobba_env.formats.notation import parse_cards

ROOT = Path(__file__).parents[3]
NINE_DIAMONDS = "1d 2d 3d 4d 5d 6d 7d 8d 9d"
KEPT_NINE = {"card": "9h", "choice": "keep"}
SECOND_MOVE = {"hand": "4c 10h 10s", "table": "5h", "others": "9h 1c", "turn": 1, "cut": KEPT_NINE}
LAST_CARD = {"others": "", "deck_size": 0, "piles": ("1d 1h", None)}
LAST_FOUR = {"deck_size": 0, "piles": ("1d 1h", None), "last_capturer": 1}
NO_LAST_SHKOBBA = Rules(last_card_shkobba=False)

BY_HAND = [
    ({"hand": "7d 2c", "table": "3s 4h"}, "7d:3s+4h", "shkobba takes_hayya"),
    ({"hand": "7d 10c", "table": "9s 10h"}, "7d", "avoids_sweep leaves_hayya"),
    ({"hand": "7h", "table": "3d 4s 9s 8s"}, "7h:3d+4s", "takes_seven takes_diamond"),
    (
        {"hand": "7h", "table": "7s 9s 8s", "piles": ("7c 1h", None)},
        "7h:7s",
        "wins_barmila takes_seven",
    ),
    (
        {"hand": "6h", "table": "6s 9s 8s", "piles": ("7c 7h 6c", None)},
        "6h:6s",
        "wins_barmila",
    ),
    ({"hand": "6h", "table": "6s 9s 8s", "piles": ("7c 7h 7s", None)}, "6h:6s", ""),
    (
        {"hand": "6d", "table": "6s 9s 8s", "piles": ("1d 2d 3d 4d 5d", None)},
        "6d:6s",
        "wins_dinari takes_diamond",
    ),
    ({"hand": "10h", "table": "10d", "piles": (NINE_DIAMONDS, None)}, "10h:10d", "ten_diamonds"),
    (
        {
            "hand": "10h",
            "table": "10d",
            "piles": (NINE_DIAMONDS, None),
            "rules": Rules(ten_diamonds_wins=False),
        },
        "10h:10d",
        "shkobba takes_diamond",
    ),
    ({"hand": "5h", "table": "5s", **LAST_CARD}, "5h:5s", "shkobba keeps_last_capture"),
    (
        {"hand": "5h", "table": "5s", "rules": NO_LAST_SHKOBBA, **LAST_CARD},
        "5h:5s",
        "keeps_last_capture",
    ),
    ({"hand": "5h", "table": "5s 7d", **LAST_CARD}, "5h:5s", "takes_hayya keeps_last_capture"),
    (
        {"hand": "5h", "table": "5s 4s", "others": "4c", **LAST_FOUR, "rules": NO_LAST_SHKOBBA},
        "5h:5s",
        "",
    ),
    (
        {"hand": "10h 9c", "table": "10s", "others": "2c", **LAST_FOUR},
        "9c",
        "keeps_last_capture leaves_no_capture",
    ),
    ({"hand": "10h 9c", "table": "10s", "others": "10c", **LAST_FOUR}, "9c", ""),
    (SECOND_MOVE, "4c", "leaves_sweep"),
]


def explained(view):
    """What is true of each move, whichever is advised."""
    rated = rate_moves(load_agent("random", seed=0), view)
    return {
        str(each.move): ([c for c in each.reasons if c not in LESSER_MERITS], each.sweep_chance)
        for each in rated
    }


def if_advised(view, move):
    codes = [Move.parse(each).code for each in view["legal"]]
    told = explain([read_turn(view)[0]["state"]], codes, Move.parse(move).code)
    return told[view["legal"].index(move)].reasons


def explained_at(**position):
    game = game_with(**position)
    return explained(game.view(game.turn))


@pytest.mark.parametrize(("position", "move", "reasons"), BY_HAND)
def test_a_move_has_the_reasons_that_a_player_would_give(position, move, reasons):
    assert explained_at(**position)[move][0] == reasons.split()


@pytest.mark.parametrize(
    ("hand", "table", "move", "reasons"),
    [
        ("5h", "9s 8s", "5h", "only_move"),
        ("5h 5s", "2c", "5h", "equal_moves leaves_sweep"),
        ("9c 1h 2d", "6d 4s", "2d", "nothing_to_take keeps_high_card"),
        ("3c 4c", "9s 10s", "4c", "nothing_to_take rated_best"),
        ("5h 9c", "2s 3s 9s 10s 8c", "5h:2s+3s", "takes_most least_capture_risk keeps_capture"),
        ("5h 9c", "2s 3s 9s 10s 8c", "9c:9s", "takes_cards keeps_capture"),
        ("7d 4c", "9s 10s", "4c", "nothing_to_take keeps_scoring_card keeps_high_card"),
        ("1c 8c", "9s 10s 2h", "8c", "nothing_to_take least_capture_risk"),
        (
            "1c 3c",
            "2h",
            "1c",
            "nothing_to_take least_sweep_risk least_capture_risk keeps_capture leaves_sweep",
        ),
        ("10c 1c", "10s 9s 8s 2h", "1c", "keeps_capture"),
    ],
)
def test_an_advised_move_that_wins_nothing_still_has_its_reasons(hand, table, move, reasons):
    assert if_advised(game_with(hand, table).view(0), move) == reasons.split()


@pytest.mark.parametrize("move", ["3c:3h", "5c:2s+3h"])
def test_cards_are_no_reason_once_karta_is_decided(move):
    pile = "1d 1h 1s 1c 2d 2h 2c 6d 6h 6s 6c 7d 7h 7s 7c 9d 9h 9s 9c 10d 10h 10c"
    view = game_with("4c 3c 5c", "10s 3h 8h 2s", piles=(pile, None), deck_size=0).view(0)
    assert not {"takes_cards", "takes_most"} & set(if_advised(view, move))


def cut_of(card):
    return Game(seed=0).view(0) | {"cut": {"card": card, "choice": None}}


@pytest.mark.parametrize(
    ("card", "move", "reasons"),
    [
        ("2d", "keep", "keeps_scoring_card"),
        ("7h", "keep", "keeps_scoring_card keeps_high_card"),
        ("6s", "keep", "keeps_high_card"),
        ("5s", "keep", "rated_best"),
        ("5s", "throw", "draws_another"),
    ],
)
def test_the_cut_has_reasons(card, move, reasons):
    assert if_advised(cut_of(card), move) == reasons.split()


def test_a_sweep_with_the_cut_card_is_certain_only_if_that_card_was_shown():
    assert explained_at(**SECOND_MOVE)["4c"][1] == 1
    hidden = explained_at(**SECOND_MOVE, rules=Rules(cut_shown=False))["4c"][1]
    assert 0 < hidden < 0.5


@cache
def sample():
    """Turns of a round under every option. Its moves are a mix of greedy and random ones."""
    games, greedy = [game_with(**position) for position, _, _ in BY_HAND], load_agent("greedy")
    for seed, rules in enumerate(EVERY_OPTION):
        game, chance = Game(rules, seed=seed), random.Random(seed)
        if seed % 3 == 0:  # A round that may end the match.
            game = Game.from_position(game.position() | {"scores": [rules.target - 2] * 2})
        while not game.rounds:
            view = game.view(game.turn)
            if view["hand"]:
                games.append(game.copy())
            game.play(
                greedy.choose(view) if chance.random() < 0.7 else chance.choice(view["legal"])
            )
    return [(game, explained(game.view(game.turn))) for game in games]


def after(game, move):
    """A copy with the move made. A finished round stays as it ended."""
    game = game.copy()
    play_in_round(game.records[0], Move.parse(move).code)
    return game


def state_of(game):
    return game.records[0]["state"]


def with_hands(game, hands):
    game = game.copy()
    for seat, cards in hands.items():
        state_of(game)["hands"][seat] = parse_cards(cards)
    return game


def each_move():
    for game, moves in sample():
        for move, (reasons, chance) in moves.items():
            yield game, after(game, move), set(reasons), chance


def test_the_sample_has_every_reason_with_two_players_and_with_four():
    found = {
        (game.rules.players, code)
        for game, moves in sample()
        for reasons, _ in moves.values()
        for code in reasons
    }
    wanted = {(players, code) for players in (2, 4) for code in MERITS | WARNINGS}
    assert wanted - found == {(4, "ten_diamonds")}


def points_if_the_rest_is_lost(game, side):
    record = game.copy().records[0]
    state = record["state"]
    state["piles"][1 - side] = ALL_CARDS ^ state["piles"][side]
    state["rules"]["ten_diamonds_wins"] = False
    score_round(state, record["result"])
    points = ("karta", "dinari", "barmila")
    return {f"wins_{point}" for point in points if record["result"][point] == side}


def test_what_a_move_is_said_to_win_is_what_the_engine_gives():
    for game, then, reasons, _ in each_move():
        side, old, new = game.turn % 2, game.position(), then.position()
        if state_of(then)["round_over"] and then.records[0]["result"]["ten_diamonds"] == side:
            assert reasons == {"ten_diamonds"}
            continue
        taken = set(new["piles"][side]) - set(old["piles"][side])
        facts = {
            "ten_diamonds": False,
            "shkobba": new["shkobbas"][side] > old["shkobbas"][side],
            "takes_hayya": "7d" in taken,
            "takes_seven": bool(taken & {"7h", "7s", "7c"}),
            "takes_diamond": any(card[-1] == "d" for card in taken - {"7d"}),
            "leaves_hayya": "7d" in new["table"],
        }
        assert {code: code in reasons for code in facts} == facts
        won = points_if_the_rest_is_lost(then, side) - points_if_the_rest_is_lost(game, side)
        assert {code for code in reasons if code.startswith("wins")} - {"wins_match"} == won


def chances_of_replies(game, then):
    """Of a shkobba and of a capture: the share of the next seat's possible hands that have one."""
    if state_of(then)["round_over"]:
        return 0, 0
    position, seat = game.position(), then.turn
    hands, cut = position["hands"], position["cut"] and position["cut"]["card"]
    shown = {cut} if game.rules.cut_shown else set()
    unseen = set(position["deck"]).union(*hands) - set(hands[game.turn]) - shown
    known = shown & set(hands[seat])
    sweeping, capturing, made = set(), set(), state_of(then)["shkobbas"].sum()
    for card in unseen | known:
        world = with_hands(then, {seat: [card]})
        if (reply := world.legal_moves()[0]).taken:
            capturing.add(card)
            if state_of(after(world, reply))["shkobbas"].sum() > made:
                sweeping.add(card)
    drawn = len(then.position()["hands"][seat]) - len(known)
    return [
        1 if cards & known else 1 - comb(len(unseen - cards), drawn) / comb(len(unseen), drawn)
        for cards in (sweeping, capturing)
    ]


def test_what_a_move_is_said_to_leave_is_what_the_next_seat_can_do():
    for game, moves in sample():
        chances = {move: chances_of_replies(game, after(game, move)) for move in moves}
        can_go_wrong = any(sweep for sweep, _ in chances.values())
        for move, (reasons, chance) in moves.items():
            (sweep, capture), then = chances[move], state_of(after(game, move))
            cards_stay = bool(then["table"]) and not then["round_over"]
            assert chance == pytest.approx(sweep)
            assert ("leaves_sweep" in reasons) == (sweep > 0)
            assert ("leaves_no_capture" in reasons) == (cards_stay and capture == 0)
            assert ("avoids_sweep" in reasons) == (can_go_wrong and sweep == 0 < capture)


def can_force(game, seat, side_favoured):
    """With all the cards in sight, and every other seat against it."""
    if state_of(game)["round_over"]:
        return side_favoured(game.records[0]) == seat % 2
    ends = (can_force(after(game, move), seat, side_favoured) for move in game.legal_moves())
    return any(ends) if game.turn == seat else all(ends)


def worlds_of(game, seat):
    hands = dict(enumerate(game.position()["hands"]))
    del hands[seat]
    for order in map(iter, permutations(card for hand in hands.values() for card in hand)):
        yield with_hands(game, {other: [*islice(order, len(hands[other]))] for other in hands})


@pytest.mark.parametrize(
    ("code", "side_favoured"),
    [
        ("keeps_last_capture", lambda end: end["state"]["last_capturer"]),
        ("wins_match", lambda end: match_winner(end["state"], end["result"])),
    ],
)
def test_an_end_is_called_sure_if_no_way_to_deal_and_play_the_rest_can_change_it(
    code, side_favoured
):
    for game, then, reasons, _ in each_move():
        state, seat = state_of(game), game.turn
        is_searched = state["deck_size"] == 0 and state["in_hands"] <= 6
        ends = (can_force(each, seat, side_favoured) for each in worlds_of(then, seat))
        assert (code in reasons) == (is_searched and all(ends)) or reasons == {"ten_diamonds"}


def test_whichever_move_is_advised_has_a_reason_in_its_favour_and_it_is_true():
    seen = set()
    for game, moves in sample()[::3]:
        view = game.view(game.turn)
        risks = {move: chances_of_replies(game, after(game, move)) for move in moves}
        sweeps, captures = zip(*risks.values(), strict=True)
        most = max(len(Move.parse(move).taken) for move in moves)
        for move in moves:
            reasons, played = if_advised(view, move), Move.parse(move)
            kept = set(view["hand"]) - {played.card}
            again = with_hands(then := after(game, move), {then.turn: kept}).legal_moves()
            truths = {
                "only_move": len(moves) == 1,
                "equal_moves": len({action_of(each) for each in moves}) == 1,
                "takes_most": len(played.taken) == most > 0,
                "takes_cards": played.taken,
                "nothing_to_take": most == 0,
                "least_sweep_risk": risks[move][0] == min(sweeps),
                "least_capture_risk": risks[move][1] == min(captures),
                "keeps_capture": any(each.taken for each in again),
                "keeps_scoring_card": any("d" in card or "7" in card for card in kept),
                "keeps_high_card": any(int(c[:-1]) > max(5, int(played.card[:-1])) for c in kept),
                "rated_best": True,
            }
            assert set(reasons) - WARNINGS.keys()
            assert all(truths[code] for code in reasons if code in LESSER_MERITS)
            seen.update(reasons)
    assert seen >= truths.keys() - {"takes_cards", "rated_best", "equal_moves"}  # Those are rare.


def test_hard_s_advice_hardly_ever_rests_on_its_rating_alone():
    hard = load_agent("hard", seed=0)
    advised = [rate_moves(hard, game.view(game.turn))[0] for game, _ in sample()[::3]]
    assert sum("rated_best" in each.reasons for each in advised) < 0.02 * len(advised)


def test_a_table_too_crowded_to_search_has_no_word_on_the_last_capture():
    table = "1d 1h 1s 1c 2d 2h 2s 2c"
    position = {"hand": "10h", "others": "", "deck_size": 0}
    for cards, is_searched in ((table, True), (f"{table} 3d", False)):
        found = explained_at(table=cards, **position).values()
        assert {"keeps_last_capture" in reasons for reasons, _ in found} == {is_searched}


def test_the_hidden_cards_change_no_reason():
    chance = random.Random(0)
    for game, moves in sample()[len(BY_HAND) :: 5]:
        other = Game.from_position(reshuffled(game.position(), game.turn, chance))
        assert explained(other.view(other.turn)) == moves


def test_the_manual_lists_the_codes_with_their_words():
    manual = (
        (ROOT / "docs" / "hints.md").read_text("utf-8").partition("## Reasons")[2].split("\n## ")[0]
    )
    assert re.findall(r"(?m)^\| `(\w+)` \| (.+?) \|", manual) == list(REASONS.items())


@pytest.mark.slow
@pytest.mark.usefixtures("needs_node")
def test_javascript_gives_the_same_reasons_and_chances(exported):  # noqa: F811
    views = [
        *map(cut_of, ("2d", "7h", "6s", "1s")),
        *(game.view(game.turn) for game, _ in sample()),
    ]
    told_too_much = {"rules": Rules(cut_shown=False).to_dict(), "cut": KEPT_NINE}
    views.append(game_with(**SECOND_MOVE).view(1) | told_too_much)
    given = node(SCRIPTS / "explain.mjs", exported, stdin=views)
    declared = re.findall(r'(?m)^  \| "(\w+)"', (exported / "index.d.mts").read_text("utf-8"))
    assert given["codes"] == declared == list(REASONS)
    for view, assessed in zip(views, given["assessed"], strict=True):
        found = {
            each["move"]: (each["reasons"], each["sweep_chance"]) for each in assessed["moves"]
        }
        wanted = explained(view)  # It also has the moves that differ only in plain suits.
        advised = assessed["move"]
        wanted[advised] = if_advised(view, advised), wanted[advised][1]
        assert found == {move: wanted[move] for move in found} != {}
        is_sure = bool({"wins_match", "ten_diamonds"} & set(found[advised][0]))
        assert (assessed["chance"] == 1) == is_sure
