import io
import json
import re

import pytest
from command_line import shkobba
from positions_by_hand import game_with, view_with
from rich.console import Console

from shkobba_agents import load_agent
from shkobba_app.terminal.prompts import ask_move
from shkobba_env import Game, Rules
from shkobba_eval import read_records


def typing(monkeypatch, *lines):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@pytest.mark.parametrize("players", [2, 4])
def test_a_whole_match_shows_hints_scores_and_the_costliest_moves(players, monkeypatch):
    typing(monkeypatch, "h", *["1"] * 1000)
    run = shkobba("play", "random", "--players", players, "--seed", 1, "--coach", "pimc:worlds=4")
    assert run.status == 0
    for shown in (
        "probability",
        "karta",
        "barmila",
        "Your costliest moves",
        "Your hand",
        "takes a diamond",
    ):
        assert shown in run.out
    assert re.search(r"You (win|lose) the match, (\d+–\d+|by ten diamonds)\.\n$", run.out)
    scored = re.findall(r"^ shkobbas +(\d+) +(\d+)", run.out, re.MULTILINE)
    assert run.out.count("Shkobba!") == sum(int(count) for pair in scored for count in pair) > 0


@pytest.mark.parametrize("rules", [["--players", 4], ["--rule", "cut=false"]])
def test_each_match_is_added_to_the_record_even_if_it_is_left(rules, monkeypatch, tmp_path):
    path = tmp_path / "new" / "games.jsonl"
    options = "random", "--coach", "greedy", "--target", 5, "--seed", 1, "--record", path, *rules
    typing(monkeypatch, *["1"] * 1000)
    out = shkobba("play", *options, "--name", "Hédi").out
    path.write_text(path.read_text().rstrip())  # As an editor may leave it.
    typing(monkeypatch, "1", "1", "1", "q")
    shkobba("play", *options)

    whole, left = read_records(path)
    assert whole.players[:2] == ["Hédi", "random"]
    assert "{}–{}.".format(*whole.rounds[-1].scores) in out.splitlines()[-1]
    assert (whole.winner, left.winner) == (int("You lose" in out), None)
    ours = [turn for turn in whole.turns() if turn.seat == 0]
    forced = sum(len(turn.view["legal"]) == 1 for turn in ours)
    assert out.count("(forced)") == forced > 0
    assert out.count("> ") - out.count("Which capture?") == len(ours) - forced
    assert shkobba("replay", path).status == 0


@pytest.mark.slow
def test_the_review_charges_what_replay_does(monkeypatch, tmp_path):
    """This coach draws nothing at random, so the two must agree to the digit."""
    coach, path = "hard:solver=false,endgame=0", tmp_path / "game.jsonl"
    typing(monkeypatch, *["1"] * 1000)
    run = shkobba("play", "greedy", "--coach", coach, "--target", 1, "--seed", 1, "--record", path)
    graded = json.loads(shkobba("replay", path, "--agent", coach, "--json").out)
    ours = [each.get("loss") or 0 for each in graded["rounds"][0]["moves"] if each["seat"] == 0]
    review = run.out.partition("Your costliest moves")[2]
    shown = re.findall(r"(?m) (\d\.\d\d) $", review)[:3]
    assert shown == [f"{loss:.2f}" for loss in sorted(ours, reverse=True)[:3] if loss >= 0.1] != []


def test_a_file_that_is_no_record_is_refused_before_the_match_and_kept(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    run = shkobba("play", "random", "--coach", "greedy", "--record", path)
    assert (run.status, run.out, path.read_text()) == (2, "", "mine")


@pytest.mark.parametrize("last_lines", [["q"], []], ids=["quit", "end of input"])
def test_leaving_is_no_error(last_lines, monkeypatch):
    typing(monkeypatch, "k", *last_lines)
    run = shkobba("play", "greedy", "--seed", 1, "--coach", "greedy")
    assert (run.status, run.out.splitlines()[-1]) == (0, "You left at 0–0.")


@pytest.mark.parametrize(
    ("typed", "move", "shown"),
    [
        (["1"], "3c:1h+2s", "[2] 6♥ takes … (2 ways)"),
        (["2", "2"], "6h:2s+4c", "Which capture?"),
        (["6♥", "1"], "6h:1h+5d", "Which capture?"),
        ([" 6H : 4c+2s "], "6h:2s+4c", ""),
        (["kd"], "10d:1h+4c+5d", ""),
        (["10"], "10d:1h+4c+5d", ""),
        (["6", "2"], "6h:2s+4c", "Which capture?"),
        (["3", "3c"], "3c:1h+2s", "3 could mean 10d or 3c"),
        (["9", "0", "1"], "3c:1h+2s", "from 1 to 3"),
        (["", "xyz", "1"], "3c:1h+2s", "is not a move"),
        (["7d", "1"], "3c:1h+2s", "7d"),
        (["keep", "6h:1h", "1"], "3c:1h+2s", "cannot take"),
    ],
)
def test_a_move_can_be_typed_in_many_ways_and_a_mistake_asks_again(typed, move, shown, monkeypatch):
    typing(monkeypatch, *typed)
    out, game = Console(record=True, width=200), game_with("3c 6h 10d", "1h 2s 4c 5d")
    assert str(ask_move(game, out, print)) == move
    assert shown in out.export_text()


def test_a_hint_lists_every_legal_move_with_the_best_first(tmp_path):
    view = view_with("5h 5s 9c", "4c 5d")
    (tmp_path / "view.json").write_text(json.dumps(view), encoding="utf-8-sig")
    rated = json.loads(shkobba("hint", tmp_path / "view.json", "--json").out)
    assert sorted(each["move"] for each in rated) == sorted(view["legal"])
    assert rated[0]["move"] == "9c:4c+5d"
    assert rated[0]["value"] > rated[1]["value"] == rated[2]["value"]
    assert sum(each["probability"] for each in rated) == pytest.approx(1)
    assert "Q♣ takes 4♣ 5♦" in shkobba("hint", tmp_path / "view.json", "--agent", "greedy").out


def test_a_hint_gives_reasons_as_codes_and_in_words(tmp_path):
    (path := tmp_path / "view.json").write_text(json.dumps(view_with("7d 2c", "3s 4h")))
    sweep, lay = json.loads(shkobba("hint", path, "--agent", "greedy", "--json").out)
    assert (sweep["reasons"], sweep["sweep_chance"]) == (["shkobba", "takes_hayya"], 0)
    assert lay["reasons"] == ["leaves_sweep"]
    words = " ".join(shkobba("hint", path, "--agent", "greedy").out.split())
    assert "7♦ takes 3♠ 4♥ makes a shkobba, takes the seven of diamonds" in words
    assert f"2♣ leaves a shkobba ({lay['sweep_chance']:.0%} chance)" in words


def test_four_play_on_a_narrow_terminal_with_every_card_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    typing(monkeypatch, "h", *["1"] * 12)
    out = shkobba("play", "greedy", "--players", 4, "--seed", 1, "--coach", "greedy").out
    lines = out.replace("> ", "").splitlines()  # What is typed would end the line of the prompt.
    tops = [number for number, line in enumerate(lines) if "┌" in line]
    assert max(map(len, lines)) <= 40
    assert max(lines[top].count("┌") for top in tops) == 9
    for top in tops:
        assert 2 * lines[top].count("┌") == lines[top + 1].count("│")
        assert lines[top].count("┌") == lines[top + 2].count("└")


def test_where_the_queen_is_eight_it_is_shown_and_typed_so(monkeypatch, tmp_path):
    position = game_with("8h 9c", "4c 5d").position() | {"rules": {"queen_is_eight": True}}
    game, out = Game.from_position(position), Console(record=True, width=200)
    typing(monkeypatch, "Qh")
    assert str(ask_move(game, out, print)) == "8h"
    assert "[1] Q♥   [2] J♣ takes 4♣ 5♦" in out.export_text()

    (tmp_path / "view.json").write_text(json.dumps(game.view(game.turn)).replace('"9c"', '"Jc"'))
    hint = shkobba("hint", tmp_path / "view.json", "--agent", "greedy").out
    assert re.search(r"J♣ takes 4♣ 5♦ +9c:4c\+5d", hint)


def test_a_match_follows_the_rule_options(monkeypatch):
    typing(monkeypatch, *["1"] * 1000)
    rules = ["--target", 1, "--rule", "cut=false", "--rule", "win_by=2"]
    out = shkobba("play", "greedy", "--coach", "greedy", "--seed", 1, *rules).out
    ours, theirs = re.search(r"the match, (\d+)–(\d+)", out).groups()
    assert abs(int(ours) - int(theirs)) >= 2
    assert not re.search(r"\b(keep|throw)\b", out)


def test_a_hint_for_the_wrong_seat_names_the_file(tmp_path):
    (tmp_path / "view.json").write_text(json.dumps(Game(seed=0).view(1)))
    run = shkobba("hint", tmp_path / "view.json")
    assert run.status == 2
    assert "view.json: this is the view of seat 1" in run.err


def hint(*options, hand="7d 5c Kh", table="3s 4h 9c"):
    return shkobba("hint", "--hand", hand, "--table", table, *options)


def test_a_hint_needs_only_the_hand_and_the_table_and_says_what_it_sampled():
    out = " ".join(hint(hand="7♦, 5C, kh").out.split())
    assert out.split("─ ")[1].startswith("7♦ takes 3♠ 4♥ 7d:3s+4h")
    assert "takes the seven of diamonds" in out
    assert re.search("sampled.*--deal.*--order.*--scores.*--pile-sizes", out)

    run = hint("--json", "--deal", 3, "--order", 2, "--scores", "7-9")
    assert json.loads(run.out)[0]["move"] == "7d:3s+4h"
    assert re.findall("--deal|--order|--scores|--ours", run.err) == ["--ours"]


def test_a_player_who_remembers_everything_gets_the_hint_of_the_whole_view(tmp_path):
    game, greedy = Game(Rules(players=4), seed=3), load_agent("greedy")
    for _ in range(1 + 12 + 7):
        game.play(greedy.choose(game.view(game.turn)))
    view = game.view(3) | {"moves": [], "cut": None}
    (tmp_path / "view.json").write_text(json.dumps(view))
    theirs, ours = map(" ".join, view["piles"])
    run = hint(
        *("--json", "--players", 4, "--ours", ours, "--theirs", theirs, "--scores", "0-0"),
        *("--shkobbas", "{1}-{0}".format(*view["shkobbas"]), "--deal", 2, "--order", 4),
        *("--last-capture", ("theirs", "ours")[view["last_capturer"]]),
        hand=" ".join(view["hand"]),
        table=" ".join(view["table"]),
    )
    whole = json.loads(shkobba("hint", tmp_path / "view.json", "--json").out)
    for told, wanted in zip(json.loads(run.out), whole, strict=True):
        assert told.pop("reasons") == wanted.pop("reasons")
        assert told == pytest.approx(wanted, abs=1e-4)
    assert run.err == ""


def test_a_reason_that_depends_on_forgotten_cards_is_not_given():
    def reasons(*options):
        rated = json.loads(hint("--json", *options, hand="7h 2c", table="7s 9c 10c").out)
        return next(each["reasons"] for each in rated if each["move"] == "7h:7s")

    assert reasons() == ["takes_seven"]
    assert reasons("--ours", "7c", "--theirs", "7d") == ["wins_barmila", "takes_seven"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["--hand", "7d"], "both --hand"),
        (["--hand", "7d 7d", "--table", ""], "7d is there twice"),
        (["--hand", "7d", "--table", "7x"], "is not a card"),
        (["--hand", "", "--table", "3s"], "1 to 3 cards, not 0"),
        (["--hand", "7d", "--table", "3s", "--deal", 7], "a round has 6 deals"),
        (["--hand", "7d", "--table", "3s", "--deal", 1, "--pile-sizes", "9-9"], "no turn"),
        (
            ["--hand", "7d", "--table", "3s", "--scores", "11-3"],
            "is over. If yours goes on, give its --target",
        ),
        (["--hand", "7d", "--table", "3s", "--scores", "11"], "two numbers"),
        (["--hand", "7h", "--table", "", "--ours", "1d 2d 3d 4d 5d 6d 7d 8d 9d Kd"], "ten diam"),
        (["view.json", "--deal", 2], "--deal can't be given"),
    ],
)
def test_a_memory_that_cannot_be_right_is_refused(arguments, error):
    run = shkobba("hint", *arguments)
    assert run.status == 2
    assert error in run.err


def test_a_view_that_lacks_keys_has_them_all_named(tmp_path):
    (tmp_path / "view.json").write_text('{"hand": ["7d"], "table": []}')
    error = shkobba("hint", tmp_path / "view.json").err
    assert all(f'"{key}"' in error for key in ("seat", "scores", "piles", "deck_size"))
