"""The tables of the OSU micro-benchmarks. The first column after the size is the result."""

import re

from rocewatch.jobs.benchmarks.model import Benchmark, Point, figure, whole
from rocewatch.jobs.benchmarks.table import Layout

_TITLE = re.compile(r"# OSU ([\w /-]{1,80}?) Test\b")
_HEADER = re.compile(r"# Size\s+(?:((?:Bi-)?(?:Bandwidth ?\(MB/s\)|MB/s))|(?:Avg )?Latency ?\(us\)|Overall ?\(us\))")


class Osu(Layout):
    triggers = ("# OSU ", "# Size ")
    _test: str | None = None
    _is_bandwidth = False

    def heading(self, line: str) -> bool:
        if found := _TITLE.search(line):
            self._test = found[1]
        elif found := _HEADER.search(line):
            self._is_bandwidth = bool(found[1])
            self._opened(self, Benchmark("osu", self._test))
        else:
            return False
        return True

    def row(self, line: str, table: Benchmark) -> bool:
        cells = line.split()
        if len(cells) < 2 or (size := whole(cells[0])) is None or (value := figure(cells[1])) is None:
            return False
        if any(figure(cell) is None and cell not in ("Pass", "Fail") for cell in cells[2:]):
            return False
        gbs = round(value / 1000, 5)
        point = Point(size, None, gbs, gbs) if self._is_bandwidth else Point(size, value)
        table.add(point._replace(wrong=int("Fail" in cells)), line)
        return True
