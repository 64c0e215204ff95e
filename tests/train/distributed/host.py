"""One host of test_launcher.py: each line of input is a launch, as `TORCHRUN'S -- SHKOBBA'S`.

The launcher is the real one. It and its workers are forks, so that torch is imported only once.
"""

import os
import shlex
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory

from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.run import main as torchrun

from shkobba_app import __main__ as command
from shkobba_train import load_config, train

if __name__ == "__main__":
    with TemporaryDirectory() as folder:  # The forks then have the kernels too.
        train(
            load_config("quickstart", ["steps=1", "play.rounds=8", "evaluation.rounds=4"]), folder
        )
    for line in sys.stdin:
        launcher, _, arguments = map(shlex.split, line.partition(" -- "))
        if not (pid := os.fork()):
            try:
                with suppress(ChildFailedError):
                    forking = ["--start-method", "fork", "--run-path", command.__file__]
                    torchrun([*launcher, *forking, *arguments])
            finally:
                os._exit(0)
        os.waitpid(pid, 0)
        print("ended", flush=True)
