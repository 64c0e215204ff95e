"""The report's page: one HTML file with no script, and nothing to fetch."""

from collections.abc import Callable, Iterable, Iterator
from math import isfinite, log10

from shkobba_env.formats.notation import faces
from shkobba_eval.reports.markup import Content, Html, tag
from shkobba_eval.reports.page_style import STYLE
from shkobba_eval.reports.wording import (
    CATEGORY_NAMES,
    conclusion,
    conditions,
    duration,
    interval,
    number,
    plus_minus,
)
from shkobba_eval.tournament.summary import Standing, Summary

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<meta http-equiv=Content-Security-Policy"
    " content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
_PARTIAL = "Partial results: the tournament was stopped before all its games were played."


def page(summary: Summary) -> str:
    header = tag(
        "header",
        tag("p.brand", "♦ Shkobba tournament"),
        tag("h1", _headline(summary)),
        tag("p", conditions(summary)),
    )
    main = tag(
        "main",
        tag("p.partial", _PARTIAL) if summary.partial else "",
        _ratings(summary),
        _cross_table(summary),
        _verdicts(summary) if summary.setup.sprt else "",
        _categories(summary),
        tag("div.beside", _shkobbas(summary), _seats(summary)),
        _cuts(summary),
        tag("div.beside", _last_deal(summary), _times(summary)),
        _setup(summary),
    )
    title = f"Shkobba: {', '.join(each.name for each in summary.standings)}"
    head = tag("head", _HEAD, tag("title", title), tag("style", Html(STYLE)))
    return f"<!doctype html>\n{tag('html', head, tag('body', header, main), lang='en')}\n"


def _headline(summary: Summary) -> str:
    if len(summary.standings) == 2:
        return conclusion(summary.pairings[0], summary)
    first, second = summary.standings[:2]
    lead = first.rating.mean - second.rating.mean
    doubt = ", but their intervals overlap" if first.rating.low <= second.rating.high else ""
    return f"{first.name} ranks first, {lead:.0f} Elo above {second.name}{doubt}."


def _ratings(summary: Summary) -> Html:
    ends = [end for each in summary.standings for end in vars(each.rating).values()]
    place = _scale([0.0, *ends])

    def cells(each: Standing) -> Content:
        rating = each.rating
        return (
            tag("td", tag("b", number(rating.mean, "+.0f"))),
            _plot(
                tag("span.zero", style=f"left:{place(0):.1%}"),
                _stretch("range", place(rating.low), place(rating.high)),
                tag("span.dot", style=f"left:{place(rating.mean):.1%}"),
            ),
            _cells(interval(rating, "+.0f"), number(each.win_rate, ".1%")),
            _cells(number(each.margin, "+.2f"), f"{each.games:,}"),
        )

    return _section(
        "Ratings",
        f"Bradley-Terry ratings on the Elo scale, from the {summary.unit} won. They average zero.",
        _table(summary, ["Elo", "", "95% interval", "wins", "margin", summary.unit], cells),
    )


def _cross_table(summary: Summary) -> Html:
    widest = max(abs(pairing.margin.mean) for pairing in summary.pairings)

    def cell(row: Standing, column: Standing) -> Html:
        if (met := summary.between(row.name, column.name)) is None:
            return tag("td.blank")
        margin, wins = met
        return tag(
            "td.unclear" if margin.low <= 0 <= margin.high else "td",
            tag("b", number(margin.mean, "+.2f")),
            tag("small", plus_minus(margin)),
            tag("small", f"wins {wins.mean:.1%}"),
            style=_tint(margin.mean, widest),
            title=f"{row.name} against {column.name}: wins {interval(wins, '.1%')}",
        )

    def cells(row: Standing) -> Content:
        return (cell(row, column) for column in summary.standings)

    names = [each.name for each in summary.standings]
    return _section(
        "Cross-table",
        "The row's margin over the column in points a round, with its 95% interval. "
        "A dashed cell's interval includes zero.",
        _table(summary, names, cells, "heat.even" if len(names) <= 10 else "heat"),
    )


def _verdicts(summary: Summary) -> Html:
    return _section(
        "Sequential test",
        "Each pairing stopped once its answer was clear. That tends to overstate a lead, so take "
        "its size from a run of fixed length.",
        tag("ul", (tag("li", conclusion(pairing, summary)) for pairing in summary.pairings)),
    )


def _categories(summary: Summary) -> Html:
    def lead(each: Standing, key: str) -> float:
        return each.points_for[key] - each.points_against[key]

    widest = max(abs(lead(each, key)) for each in summary.standings for key in CATEGORY_NAMES)

    def cells(each: Standing) -> Iterator[Html]:
        for key in CATEGORY_NAMES:
            yield tag(
                "td",
                tag("b", number(lead(each, key), "+.2f")),
                tag("small", f"{each.points_for[key]:.2f} − {each.points_against[key]:.2f}"),
                style=_tint(lead(each, key), widest),
            )

    return _section(
        "Where the points come from",
        "Points a round won less points conceded, against the whole field. "
        "A row adds up to the agent's margin.",
        _table(summary, CATEGORY_NAMES.values(), cells, "heat.even"),
    )


def _shkobbas(summary: Summary) -> Html:
    place = _scale([0.0, *(each.points_against["shkobbas"] for each in summary.standings)])

    def cells(each: Standing) -> Content:
        made, given = each.points_for["shkobbas"], each.points_against["shkobbas"]
        return _cells(f"{made:.2f}", f"{given:.2f}"), _plot(_stretch("bar", 0, place(given)))

    table = _table(summary, ["made", "given away", ""], cells)
    return _section("Shkobbas", "How many a round, by the agent and by its opponents.", table)


def _seats(summary: Summary) -> Html:
    def cells(each: Standing) -> Content:
        return _cells(number(each.margin_starting, "+.2f"), number(each.margin_following, "+.2f"))

    table = _table(summary, ["starting", "following"], cells)
    return _section("By seat", "The margin when its side cuts and leads, and when not.", table)


def _cuts(summary: Summary) -> Html:
    def cells(each: Standing) -> Iterator[Html]:
        for rate in (*each.cut_keep_rates["diamonds"], *each.cut_keep_rates["plain"]):
            yield tag("td", number(100 * rate, ".0f"), style=_tint(rate, 1))
        yield tag("td", tag("b", number(100 * each.cut_keep_rate, ".0f")))

    headings = [
        *(tag("span.diamond", f"{face}♦") for face in faces(summary.setup.rules)),
        *faces(summary.setup.rules),
        "all",
    ]
    return _section(
        "At the cut",
        "How often the agent keeps the card that it turns up, in percent: "
        "the diamonds, and then the other suits.",
        _table(summary, headings, cells, "heat.even.cuts"),
    )


def _last_deal(summary: Summary) -> Html:
    if summary.setup.rules.players != 2:
        return _section("The last deal", "With four players it has hidden cards, and no solution.")
    place = _scale([0.0, *(each.last_deal_points_lost for each in summary.standings)])

    def cells(each: Standing) -> Content:
        lost = each.last_deal_points_lost
        texts = number(each.last_deal_mistake_rate, ".1%"), number(lost, ".3f")
        return _cells(*texts), _plot(_stretch("bar", 0, place(lost)))

    return _section(
        "The last deal",
        "No card is hidden any more, so each choice is compared with perfect play for the round.",
        _table(summary, ["mistakes", "points lost a round", ""], cells),
    )


def _times(summary: Summary) -> Html:
    spans = {each.name: (each.seconds_median, each.seconds_p99) for each in summary.standings}
    place = _scale(log10(seconds) for span in spans.values() for seconds in span)

    def cells(each: Standing) -> Content:
        median, p99 = (place(log10(seconds)) for seconds in spans[each.name])
        marks = _stretch("range", median, p99), tag("span.dot", style=f"left:{median:.1%}")
        return _cells(*map(duration, spans[each.name])), _plot(*marks)

    return _section(
        "Time a move",
        "Moves with a choice, asked for one at a time as an app would. The scale is logarithmic.",
        _table(summary, ["median", "99th percentile", ""], cells),
    )


def _setup(summary: Summary) -> Html:
    setup = summary.setup
    facts: list[tuple[str, Content]] = [
        ("rules", ", ".join(f"{key}={value}".lower() for key, value in vars(setup.rules).items())),
        ("seed", str(setup.seed)),
        ("versions", ", ".join(map(" ".join, setup.versions.items()))),
        ("machine", f"{setup.machine}, workers: {setup.workers}, {duration(setup.seconds)}"),
        ("finished", setup.finished_at),
    ]
    for name, agents in setup.agents.items():
        for agent in agents:
            files = [tag("small", f"{file}: SHA-256 {sha}") for file, sha in agent.sha256.items()]
            if files or agent.spec != name:
                facts.append((name, [tag("code", agent.spec), files]))
    return _section(
        "To repeat it",
        "The same command and versions play the same games on any number of cores, unless an "
        "agent plays by the clock or has random numbers of its own.",
        tag("pre", setup.command),
        tag("dl", ((tag("dt", term), tag("dd", fact)) for term, fact in facts)),
    )


def _section(title: str, caption: str, *content: Content) -> Html:
    return tag("section", tag("h2", title), tag("p", caption), content)


def _table(
    summary: Summary, headings: Iterable[str], cells: Callable[[Standing], Content], look: str = ""
) -> Html:
    """One row for each entrant, best first. A column without a heading is a plot."""
    columns = (tag("th" if each else "th.plot", each, scope="col") for each in headings)
    head = tag("tr", tag("th"), columns)
    rows = (
        tag("tr", tag("th", tag("span.rank", str(each.rank)), each.name, scope="row"), cells(each))
        for each in summary.standings
    )
    table = tag("table", tag("thead", head), tag("tbody", rows))
    return tag(f"div.scroll.{look}".rstrip("."), table)


def _cells(*texts: str) -> Content:
    return [tag("td", text) for text in texts]


def _plot(*marks: Html) -> Html:
    return tag("td.plot", tag("div", marks))


def _stretch(look: str, start: float, stop: float) -> Html:
    return tag(f"span.{look}", style=f"left:{start:.1%};width:{stop - start:.1%}")


def _scale(values: Iterable[float]) -> Callable[[float], float]:
    """Places values from 0, for the least of these, to 1, for the greatest."""
    finite = list(filter(isfinite, values)) or [0.0]
    least, span = min(finite), max(finite) - min(finite) or 1.0
    return lambda value: min(1.0, max(0.0, (value - least) / span))


def _tint(value: float, widest: float) -> str:
    """A cell's background, never so strong that its text is hard to read."""
    strength = 0.6 * (abs(value) / widest) ** 0.7 if widest and isfinite(value) else 0
    colour = "--gain" if value > 0 else "--loss"
    return f"background:color-mix(in srgb,var({colour}) {strength:.0%},var(--paper))"
