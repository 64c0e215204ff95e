"""Commands that a user can paste into this system's shell."""

import os
import re
import shlex


def quoted(*words: str | os.PathLike[str], windows: bool = os.name == "nt") -> str:
    """A command, a spec or a path, quoted. A path never passes for an option."""
    return " ".join(map(_for_windows if windows else shlex.quote, map(_as_argument, words)))


def _as_argument(word: str | os.PathLike[str]) -> str:
    text = os.fspath(word)
    return f".{os.sep}{text}" if isinstance(word, os.PathLike) and text[:1] == "-" else text


def double_quoted(word: str) -> str:
    """A word for cmd, in quotes if it needs them."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'


def _for_windows(word: str) -> str:
    """PowerShell and cmd share double quotes. What those can't protect is quoted for PowerShell."""
    if re.search("[$`\u201c-\u201e]", word):  # PowerShell takes curly quotes for straight ones.
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return double_quoted(word)
