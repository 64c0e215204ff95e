"""Running jobs on all cores."""

from shkobba_eval.parallel.mapping import Pool, imap, pool_size
from shkobba_eval.parallel.processes import Worker

__all__ = ["Pool", "Worker", "imap", "pool_size"]
