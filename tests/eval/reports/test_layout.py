"""The pages in Chromium, from a phone's width to a desktop's, and printed."""

import pytest
from command_line import shkobba
from javascript.fixtures import needs_chromium, needs_node  # noqa: F401
from pages.checking import layout_faults

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_chromium")]

LONG = "runs-of-a-sweep-with-a-long-name_learning_rate_0.0003_seed_12=greedy"


@pytest.mark.parametrize(
    "arguments",
    [
        "random greedy counter --rounds 200",
        f"{LONG} counter {'random greedy ' * 3} --matches 4 --target 3",
    ],
    ids=["three", "eight"],
)
def test_a_tournaments_page(arguments, tmp_path):
    assert shkobba("eval", *arguments.split(), "--workers", 1, "--report", tmp_path).status == 0
    assert layout_faults(tmp_path / "report.html", tmp_path) == {}


def test_the_insights_page(tmp_path):
    shkobba("insights", "greedy", "--matches", 3000, "--target", 21, "--out", tmp_path)
    assert layout_faults(tmp_path / "insights.html", tmp_path) == {}


def test_the_check_finds_overprinted_clipped_and_unprinted_cells(tmp_path):
    (page := tmp_path / "bad.html").write_text(
        "<style>@page { margin: 0 } table { table-layout: fixed; width: 40px }</style>"
        "<table><tr><td>1234567890<td>2</table>"
        "<div class=scroll style='overflow-x: auto'>"
        "<table style='width: 2000px'><tr><th>Row</table></div>"
        "<section style='overflow: hidden; height: 0'><h2>Last</h2></section>"
        "<section><h2 style='width: 2000px'>Wide</h2></section>"
    )
    faults = layout_faults(page, tmp_path)
    assert {"overflows: 1234567890", "cut off: Wide", "scrolls away: Row"} < set(faults["768"])
    assert "missing: Last" in faults["A4"]
