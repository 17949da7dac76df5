import contextlib

import pytest

from rocewatch.config.thresholds import Thresholds
from rocewatch.lab.stack import run_stack
from rocewatch.lab.topology import Shape
from rocewatch.lab.world import Run
from tests.end_to_end.watched import Watched

SMALL = Shape(hosts=2)


@pytest.fixture
def watch(program, tmp_path):
    program("prometheus"), program("alertmanager")

    @contextlib.asynccontextmanager
    async def watch(scenario, shape=SMALL):
        watched = Watched()
        async with run_stack(Run.solve(scenario, shape), tmp_path, watched.notifications.append, Thresholds()) as stack:
            watched.stack = stack
            yield watched

    return watch
