"""Running jobs on all cores."""

from shkobba_eval.parallel.mapping import MAX_WORKERS, Pool, imap, pool_size
from shkobba_eval.parallel.processes import Worker

__all__ = ["MAX_WORKERS", "Pool", "Worker", "imap", "pool_size"]
