"""Workers for the tests of `imap`. Their processes import this file."""

import os
import time

from shkobba_env import ShkobbaError
from shkobba_eval.parallel import Worker


class Sleeper(Worker):
    def run(self, job):
        if job == "die":
            os._exit(7)
        if job == "fail":
            raise ShkobbaError("a mistake")
        time.sleep(job)
        return os.getpid()


class Survivor(Sleeper):
    def died(self, job, status):
        return status
