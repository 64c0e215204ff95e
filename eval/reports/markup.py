"""Building HTML in which every string is text."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias


class Html(str):
    """Markup that is already safe."""


Content: TypeAlias = "str | Iterable[Content]"


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """An element. A name such as `td.faint` gives it classes."""
    element, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    opening = "".join(f' {key}="{escape(str(value))}"' for key, value in attributes.items())
    return Html(f"<{element}{opening}>{_flatten(content)}</{element}>")


def _flatten(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(content)
    return "".join(map(_flatten, content))
