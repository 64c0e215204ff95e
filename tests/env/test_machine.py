import resource
import sys

import pytest

from shkobba_env import ShkobbaError
from shkobba_env.machine import check_memory


def test_work_that_fits_once_may_not_fit_in_many_processes():
    check_memory("this", 1e8)
    with pytest.raises(ShkobbaError, match=r"this needs about 100,000\.0 GB.* Use fewer\."):
        check_memory("this", 1e8, processes=10**6, advice="Use fewer.")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_limit_on_the_process_counts_with_what_it_already_holds(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (10**9, 10**9))
    with pytest.raises(ShkobbaError, match=r"needs about 1\.0 GB"):
        check_memory("this", 0.99e9)
