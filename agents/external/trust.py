"""The one rule for code that stored or received data names.

A report, a run's folder or another host may name code. It runs only if the user names that same
code, on the command line or in a config file given there, or passes `trust`.
"""

import re
from collections.abc import Iterable

from shkobba_env.errors import ShkobbaError
from shkobba_env.system.shell import quoted

_RUNS_CODE = re.compile(r"(^|\+)\s*(py|cmd):|[:,]\s*trust\s*=", re.IGNORECASE)


def code_in(specs: Iterable[str]) -> list[str]:
    """The agent specs that would run code: `py:`, `cmd:`, and any that sets `trust`."""
    return list(filter(_RUNS_CODE.search, specs))


def require_trust(
    stored: Iterable[str], named: Iterable[str], source: object, *, trust: bool = False
) -> None:
    """Refuse the code that `source` has `stored`, unless the user has `named` it or trusts it."""
    known = set(named)
    if not trust and (unknown := [code for code in dict.fromkeys(stored) if code not in known]):
        listed = ", ".join(map(quoted, unknown))
        raise ShkobbaError(
            f"{source} names code to run: {listed}. If you trust it, add `trust=True`."
        )
