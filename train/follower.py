"""The entry point of a worker that the leader started as a new Python."""

import sys

from shkobba_train.distributed.workers import join
from shkobba_train.loop import follow

if __name__ == "__main__":
    join(sys.argv[1], follow)
