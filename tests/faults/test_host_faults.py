"""The soak's faults, one by one, on the node exporter's process."""

import sys

import pytest

from benchmarks.soak import stepped_clock, tool_faults
from rocewatch.exporters import clock

REASONS = {
    "hangs": "timeout",
    "crashes": "failed",
    "ignores SIGTERM": "timeout",
    "is busy": "busy",
    "vanishes": "failed",
}
NPU = {"port": "npu2"}
BYTES = "port_sent_bytes_total"


def test_a_broken_tool_shows_gives_no_value_and_recovers(host, start):
    host.configure(timeout=1, slow_interval="1h")
    node = start().ready()
    true = node.page(lambda page: page.value(BYTES, **NPU)).value(BYTES, **NPU)
    for fault in tool_faults.FAULTS:
        with tool_faults.broken_tool(host.folder / "hccn_tool", fault, npu=2):
            page = node.shows(1, "collector_error_info", collector="port", reason=REASONS[fault], **NPU)
        assert page.value(BYTES, **NPU) is page.value("collector_clock_seconds_total", collector="port", **NPU) is None
        assert node.shows(true, BYTES, **NPU).value("rdma_sent_packets_total", **NPU) == 0


@pytest.fixture
def step_clock(host, monkeypatch):
    offset = host.folder / "offset"
    monkeypatch.setattr("tests.node.running.ROCEWATCH", [sys.executable, stepped_clock.__file__, offset])
    return lambda seconds: tool_faults.replace_file(offset, str(seconds))


def test_the_collector_clock_ignores_steps_in_a_life_and_between_two(start, step_clock):
    def keeps_time(node):
        before = clock.now()
        read = node.polls(2).value("collector_clock_seconds_total", port="npu3", collector="link")
        return before <= read <= clock.now()

    step_clock(3600)
    first = start().ready()
    step_clock(-20)
    assert keeps_time(first)
    first.process.terminate()
    assert keeps_time(start().ready())
