"""Settings for the whole suite."""

import os
import signal

from hypothesis import HealthCheck, settings

# Tests run side by side, and torch's threads crawl when they compete for cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell's background job inherits an ignored Ctrl-C, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The same examples on every run. There is no deadline, since a first call may compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
