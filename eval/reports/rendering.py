"""Filling in the templates, in which every value is text unless a template says otherwise."""

import re
from typing import Any


def render(template: str, package: str | None = None, **values: Any) -> str:
    """A file of `templates/`, escaped as HTML or, if its name ends in `.md`, as Markdown.

    Another package's own templates may use ours.
    """
    from jinja2 import (
        ChoiceLoader,
        Environment,
        PackageLoader,
        StrictUndefined,
    )  # For reports only.

    is_markdown = template.endswith(".md")
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(each) for each in (package, __package__) if each]),
        autoescape=not is_markdown,
        finalize=_as_markdown if is_markdown else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["f"] = format
    return environment.get_template(template).render(values)


def _as_markdown(value: Any) -> str:
    """One line, in which no character starts emphasis, code, a link, a tag or a formula."""
    return re.sub(r"[\\`*_\[\]<>&#|~$:@]|(?<=www)\.", r"\\\g<0>", " ".join(str(value).split()))
