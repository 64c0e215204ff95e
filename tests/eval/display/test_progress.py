import io
import sys

from faulty_bots import wait_until

from shkobba_eval.display import progress
from shkobba_eval.display.progress import Progress


def test_a_log_gets_lines_while_the_work_is_silent(monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    with Progress("Compiling") as shown:
        assert log.getvalue().startswith("0:00:00  Compiling\n")
        shown.update("1 of 4 [red]rounds", 1, 4)
        wait_until(lambda: log.getvalue().count(" 25%  1 of 4 [red]rounds\n") >= 2, seconds=10)


def test_a_narrow_terminal_gets_the_numbers_whole(monkeypatch):
    for name, value in {"COLUMNS": "40", "FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    with Progress("Playing") as shown:
        shown.update("250,000 of at most 1,000,000 rounds", 1, 4)
    assert all(part in terminal.getvalue() for part in ("25%", "250,000", "1,000,000", "-:--:--"))


def test_a_closed_log_does_not_stop_the_work(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            attempts.append(text)
            raise BrokenPipeError

    attempts = []
    monkeypatch.setattr(sys, "stderr", Closed())
    with Progress("Playing"):
        assert attempts == ["0:00:00  Playing"]
