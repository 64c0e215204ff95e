from dataclasses import dataclass
from math import inf, nan

import numpy as np
import pandas as pd
import pytest

from shkobba_env import ShkobbaError
from shkobba_eval.display.numbers import interval, number
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Table
from shkobba_eval.stats.intervals import Estimate

COLUMNS = [
    Column("name", "agent"),
    Column("margin", "margin", "+.2f"),
    Column("games", "games", ","),
]
ROWS = [
    {"name": "<b>[red]\x1b", "margin": Estimate(0.5, 0.25, 0.75), "games": np.int64(2000)},
    {"name": "b", "margin": Estimate(nan, -inf, inf), "games": 0, "unseen": {"karta": 1.5}},
]


@dataclass(frozen=True, repr=False)
class Found(Result):
    def parts(self):
        yield Line("Two agents", "faint")
        yield Table("margins", COLUMNS, ROWS)
        yield Table("games", COLUMNS[::2], ROWS[1:], transposed=True)


def test_a_table_has_plain_cells_with_each_end_of_an_interval_in_its_own():
    first, second = Found().table()
    assert (first["margin"], first["margin_ci95_low"], first["margin_ci95_high"]) == (
        0.5,
        0.25,
        0.75,
    )
    assert (type(first["games"]), second["margin"], second["unseen_karta"]) == (int, None, 1.5)
    assert (first.keys(), first["unseen_karta"]) == (second.keys(), None)
    assert pd.DataFrame(Found().table()).dtypes["margin_ci95_low"] == "float64"
    with pytest.raises(ShkobbaError, match='a table must be "margins" or "games", not'):
        Found().table("margin")


def test_a_result_prints_its_tables_and_a_name_stays_text():
    lines = [" ".join(line.split()) for line in repr(Found()).splitlines() if line.strip(" ─")]
    assert lines == [
        "Two agents",
        "agent margin 95% interval games",
        r"<b>[red]\x1b +0.50 +0.25 to +0.75 2,000",
        "b – too few games 0",
        "agent b",
        "games 0",
    ]
    assert "&lt;b&gt;[red]" in Found()._repr_html_()
    assert ">+0.25 to +0.75</td>" in Found()._repr_html_()


def test_an_interval_that_spans_zero_does_not_look_like_a_gain():
    assert interval(Estimate(0.01, -0.00008, 0.02), "+.3f") == "-0.0001 to +0.020"
    assert interval(Estimate(0.01, 0.00008, 0.02), "+.3f") == "+0.0001 to +0.020"
    assert interval(Estimate(0.0, -1e-17, 0.0), "+.3f") == "0.000 to 0.000"
    assert (number(-0.00008, "+.3f"), number(0.004, ".1%"), number(0, ",")) == (
        "0.000",
        "0.4%",
        "0",
    )
