"""Reading a large fabric makes millions of objects that stay, and the cycle collector would keep visiting them."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
