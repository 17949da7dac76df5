"""The clock that times counters."""

import time
import zlib
from pathlib import Path


def _origin() -> float:
    try:
        return 2**32 + zlib.crc32(Path("/proc/sys/kernel/random/boot_id").read_bytes())
    except OSError:
        return time.time() - time.monotonic()


_ORIGIN = _origin()


def now() -> float:
    """The machine's monotonic clock, from an origin that is drawn at each boot.

    A device's counters run on while an exporter restarts, so this clock must too, and the wall clock may have been
    stepped meanwhile. On another machine or boot it is years away: a jump that no rate takes for time that passed.
    """
    return _ORIGIN + time.monotonic()
