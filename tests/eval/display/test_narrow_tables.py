import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from shkobba_eval.display.terminal import pasteable, table

NUMBERS = st.integers(-(10**7), 10**7).map("{:+,}".format)
WORDS = st.text("abc ", min_size=1, max_size=60)


def shown(rows, width):
    out = Console(file=io.StringIO(), width=width)
    out.print(rows)
    return out.file.getvalue()


@given(st.data(), st.integers(40, 90), st.integers(1, 3), st.integers(1, 12))
def test_every_number_is_whole_at_any_width(data, width, left, right):
    rows = table(*data.draw(st.tuples(*[WORDS] * (left + right))), left=left)
    cells = data.draw(st.tuples(*[WORDS] * left, *[NUMBERS] * right))
    rows.add_row(*cells)
    text = shown(rows, width)
    assert sorted(re.findall(r"[-+,\d]+", text)) == sorted(cells[left:])
    assert max(map(len, text.splitlines())) <= width


def test_columns_that_do_not_fit_go_on_below_with_their_labels():
    rows = table("agent", "Elo", "95% interval", "wins", "margin", "rounds")
    rows.add_row("random", "-144", "-158 to -130", "25.8%", "-2.06", "200,000")
    lines = [" ".join(line.split()) for line in shown(rows, 40).splitlines() if "random" in line]
    assert lines == ["random -144 -158 to -130 25.8%", "random -2.06 200,000"]


@pytest.mark.parametrize(
    ("word", "written"), [("my run", "'my run'"), ("a$b", "'a$b'"), ("--resume", "--resume")]
)
def test_a_word_is_quoted_for_the_shell(word, written):
    assert pasteable("shkobba", word) == f"shkobba {written}"
