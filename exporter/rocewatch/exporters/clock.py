"""The clock that times counters."""

import time

_EPOCH_AT_BOOT = time.time() - time.monotonic()


def now() -> float:
    """Monotonic, but counted from the Unix epoch.

    A device's counters run on while an exporter restarts or moves to another machine. A clock that began again
    at zero would leave that time out, and the rate would spike.
    """
    return _EPOCH_AT_BOOT + time.monotonic()
