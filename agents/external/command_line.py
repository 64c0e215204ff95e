"""Splitting the command of a `cmd:` spec into its words."""

import os
import shlex


def split_command(command: str, *, windows: bool = os.name == "nt") -> list[str]:
    """Split as a shell would, and expand `~`. On Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111
