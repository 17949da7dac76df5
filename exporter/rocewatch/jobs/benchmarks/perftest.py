"""The tables of perftest: ib_write_bw, ib_send_lat and the like."""

import re

from rocewatch.jobs.benchmarks.model import Benchmark, Point, figure, whole
from rocewatch.jobs.benchmarks.table import Layout

_TITLE = re.compile(r"\b((?:RDMA_\w{1,20}|Send|Atomic)[\w ]{0,60}? (?:BW|Latency)) Test\b")
_COLUMN = re.compile(r"\b(BW \w+|\w+)\[([^\][]+)\]")
# `MB/sec` always meant MiB; it was relabelled in 2024.
_GBS = {"Gb/sec": 1 / 8, "MB/sec": 2**20 / 1e9, "MiB/sec": 2**20 / 1e9}


class Perftest(Layout):
    triggers = (" BW Test", " Latency Test", "#bytes ")
    _test: str | None = None
    _column = 0
    _scale: float | None = None

    def heading(self, line: str) -> bool:
        if found := _TITLE.search(line):
            self._test = found[1]
            return True
        if "#bytes " not in line or "#iterations" not in line:
            return False
        units = {name: (at, unit) for at, (name, unit) in enumerate(_COLUMN.findall(line), 2)}
        at, unit = units.get("BW average") or units.get("t_avg") or units.get("t_typical") or (0, "")
        if unit not in (*_GBS, "usec"):
            return False
        self._column, self._scale = at, _GBS.get(unit)
        self._opened(self, Benchmark("perftest", self._test))
        return True

    def row(self, line: str, table: Benchmark) -> bool:
        cells = line.split()
        if len(cells) <= self._column or (size := whole(cells[0])) is None or whole(cells[1]) is None:
            return False
        if (value := figure(cells[self._column])) is None:
            return False
        gbs = self._scale and round(value * self._scale, 5)
        table.add(Point(size, value) if gbs is None else Point(size, None, gbs, gbs), line)
        return True
