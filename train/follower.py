"""The entry point of a worker that the leader started."""

import sys

from shkobba_env.errors import ShkobbaError
from shkobba_train.distributed.process_group import WorkerLostError
from shkobba_train.distributed.workers import joined
from shkobba_train.loop import Briefing, work

if __name__ == "__main__":
    try:
        with joined(sys.argv[1]) as group:
            work(Briefing.receive(group), group)
    except WorkerLostError:
        sys.exit(1)  # The leader says so, if it is alive.
    except ShkobbaError as error:
        sys.exit(f"A worker stopped: {error}")
