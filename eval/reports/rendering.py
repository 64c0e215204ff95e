"""Filling in the pages' templates, and the scales of their plots and colours."""

from collections.abc import Callable, Iterable
from math import isfinite
from typing import Any

from shkobba_eval.display import numbers, wording


def render(template: str, package: str | None = None, **values: Any) -> str:
    """A file of `templates/`, with every value escaped. Other packages' may build on ours."""
    import jinja2  # Only reports need it.

    loaders = [jinja2.PackageLoader(each) for each in (package, __package__) if each]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["f"] = format
    environment.globals.update(numbers=numbers, words=wording)
    return environment.get_template(template).render(values)


def scale(values: Iterable[float]) -> Callable[[float], float]:
    """A function that places a value from 0, for the least of these, to 1, for the greatest."""
    finite = list(filter(isfinite, values)) or [0.0]
    least, span = min(finite), max(finite) - min(finite) or 1.0
    return lambda value: min(1.0, max(0.0, (value - least) / span))


def tint(values: Iterable[float]) -> Callable[[float], str]:
    """A function that gives a cell's background. Even the widest of these leaves it readable."""
    widest = max(map(abs, values))

    def background(value: float) -> str:
        strength = 0.6 * (abs(value) / widest) ** 0.7 if widest and isfinite(value) else 0
        colour = "--gain" if value > 0 else "--loss"
        return f"background:color-mix(in srgb,var({colour}) {strength:.0%},var(--paper))"

    return background
