"""`py:` and `cmd:` agents."""

import json
import pickle
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest
from faulty_bots import assert_none_is_left, faulty_bot
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.external.bots import BotError
from shkobba_env import Game, Rules
from shkobba_eval.duels import duel

EXAMPLES = Path(__file__).parents[3] / "examples"


def command(*words):
    return f"cmd:{shlex.join(map(str, words))}"


def against_random(spec, players):
    with closing(load_agent(spec)) as bot:
        return duel(bot, load_agent("random"), rounds=30, rules=Rules(players=players))


@pytest.fixture
def python_bot(tmp_path, monkeypatch):
    """Writes a module in the current folder, and gives the spec of its class `Bot`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source):
        (tmp_path / "my_bot.py").write_text(dedent(source))
        return "py:my_bot:Bot"

    yield write
    sys.modules.pop("my_bot", None)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize(
    "program",
    [
        (sys.executable, "bot.py"),
        pytest.param(
            ("node", "bot.mjs"),
            marks=pytest.mark.skipif(not shutil.which("node"), reason="no node"),
        ),
    ],
    ids=["python", "javascript"],
)
def test_the_examples_all_play_the_same_games_and_beat_random(program, players):
    result = against_random(command(program[0], EXAMPLES / program[1]), players)
    assert result == against_random(f"py:{EXAMPLES / 'bot.py'}:Collector", players)
    assert result.margin.low > 0


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "exited with status 3"),
        ("crash_with_child", "exited with status 3"),
        ("hang", "did not answer within 0.5 seconds"),
        ("illegal", "made an illegal move"),
        ("no_move", "did not name a move"),
        ("rubbish", "printed 'thinking...' instead of an answer"),
        ("flood", "flooded its output"),
        ("flood_blank", "flooded its output"),
        ("flood_stderr", "did not answer within 0.5 seconds"),
    ],
)
def test_a_faulty_bot_is_stopped_and_no_move_is_made_up(tmp_path, fault, reason):
    spec, view = faulty_bot(tmp_path, fault, good_moves=1), view_with("7d 2c", "3s 4h")
    bot = load_agent(spec)
    assert str(bot.choose(view)) == view["legal"][-1]
    if "within" in reason:
        bot.timeout = 0.5
    with pytest.raises(BotError) as caught:
        bot.choose(view)

    message = str(caught.value)
    assert message.startswith(f'the bot "{spec}" {reason}')
    assert json.dumps(view) in message
    assert "famous last words" in message.partition("Its standard error ended:")[2]
    assert len(message) < 4000
    assert_none_is_left(tmp_path)
    with pytest.raises(BotError, match="has been stopped"):
        bot.choose(view)


@pytest.mark.slow
def test_the_time_for_which_the_referee_is_paused_does_not_count_against_a_bot():
    bot = """
        import os, signal, sys, time
        input()
        os.kill(os.getppid(), signal.SIGSTOP)
        time.sleep(2)
        os.kill(os.getppid(), signal.SIGCONT)
        time.sleep(0.05)
        print('{"move": "7d"}', flush=True)
        """
    referee = f"""
        from shkobba_agents import load_agent
        bot = load_agent({command(sys.executable, "-S", "-c", dedent(bot))!r})
        bot.timeout = 0.5
        print(bot.ask({{}}))
        """
    assert subprocess.check_output([sys.executable, "-c", dedent(referee)], text=True) == "7d\n"


def test_a_bot_may_answer_as_a_windows_program_does():
    answer = '\ufeff\r\n{"move": "7D : 4H+3S", "note": 1}\r\n'.encode()
    code = f"import os, sys\nfor _ in sys.stdin: os.write(1, {answer!r})"
    with closing(load_agent(command(sys.executable, "-c", code))) as bot:
        for _ in range(2):
            assert str(bot.choose(view_with("7d", "3s 4h"))) == "7d:3s+4h"


def test_no_shell_reads_the_command(tmp_path):
    bot = load_agent(f"cmd:echo $HOME > {tmp_path / 'file'}")
    with pytest.raises(BotError, match=r"printed '\$HOME > "):
        bot.choose(view_with("7d"))
    assert not list(tmp_path.iterdir())


def test_a_copy_of_a_bot_is_a_program_of_its_own(tmp_path):
    with closing(load_agent(faulty_bot(tmp_path, "crash", 9))) as bot:
        copy = pickle.loads(pickle.dumps(bot))
    with closing(copy):
        assert str(copy.choose(view_with("7d"))) == "7d"
    assert_none_is_left(tmp_path)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("cmd:", "name a program"),
        ("cmd:./no-such-bot", "could not be started: No such file"),
        ("cmd:node 'bot.js", "No closing quotation"),
        ("py:json", "py:package.module:Class"),
        ("py:no_such_module:Bot", "No module named 'no_such_module'"),
        ("py:no/such/file.py:Bot", "No such file"),
        ("py:json:Bot", "has no attribute 'Bot'"),
        ("py:json:JSONDecoder", r"no method choose\(view\)"),
    ],
)
def test_a_bot_that_cannot_start_says_why(python_bot, spec, reason):
    with pytest.raises(BotError, match=reason):
        load_agent(spec)


def test_a_python_bot_gets_its_seats_view_and_plays_exact_cards(python_bot, capsys):
    bot = load_agent(
        python_bot("""
        import json

        class Bot:
            def choose(self, view):
                print(json.dumps(view))
                return "5s:5c"
        """)
    )
    view = view_with("5s", "5h 5c")
    assert str(bot.choose(view)) == "5s:5c"
    assert capsys.readouterr() == ("", f"{json.dumps(view)}\n")


def test_a_python_bots_error_is_shown_even_if_closing_it_fails_too(python_bot):
    spec = python_bot("""
        class Bot:
            def choose(self, view):
                return view["hands"]

            def close(self):
                raise RuntimeError
        """)
    with closing(load_agent(spec)) as bot, pytest.raises(BotError) as caught:
        bot.choose(Game(seed=0).view(0))
    assert str(caught.value).startswith(f'the bot "{spec}" raised KeyError')
    assert 'my_bot.py", line 4, in choose' in str(caught.value)


@pytest.mark.parametrize("method", ["__init__", "reseed"])
def test_a_python_bot_is_seeded_either_way(python_bot, method):
    spec = python_bot(f"""
        from random import Random

        class Bot:
            def {method}(self, seed):
                self.random = Random(seed)

            def choose(self, view):
                return self.random.choice(view["legal"])
        """)
    view = view_with("1d 2d 3d")

    def moves(bot):
        return [bot.choose(view) for _ in range(20)]

    bot = load_agent(spec, seed=1)
    first = moves(bot)
    assert first != moves(load_agent(spec, seed=2))
    bot.reseed(1)
    assert moves(bot) == first
