"""The tables of nccl-tests, from 2017 on. The header names the columns."""

import re
from collections.abc import Callable, Iterable

from rocewatch.jobs.benchmarks.model import Benchmark, Point, figure, whole
from rocewatch.jobs.benchmarks.table import Layout

TOOL = "nccl-tests"
_MOST_HOSTS = 16384
_HEADER = re.compile(r"#\s+(?:size\s+count|bytes\s+N)\s+(type\b.*?)\b((?:cpu)?time\s+algbw\s+busbw.*)")
_TITLE = re.compile(r"# Collective test starting: (\w{1,60})")
_RANK = re.compile(r"#\s+Rank\s+(\d{1,7})\s.{0,60}?\bon\s+(\S{1,255}) device\s")
_CHECKS = re.compile(r"Out of bounds values\s*:\s*\d+ (OK|FAILED)")
_AVERAGE = re.compile(r"Avg bus bandwidth\s*:\s*([\d.e+-]+)")
_LOG = re.compile(r":\d+:\d+ \[-?\d+\] |NCCL version \d")
_HOST = re.compile(r"[A-Za-z][\w.-]{0,255}$")


def merged(size: int, variant: str, groups: Iterable[Point]) -> Point | None:
    """The faster of a row's out-of-place and in-place results, with the wrong values of both."""
    measured = [group for group in groups if group.busbw_gbs is not None]
    if not measured:
        return None
    best = max(measured, key=lambda group: (group.busbw_gbs, group.speed))
    return best._replace(size_bytes=size, variant=variant, wrong=sum(group.wrong for group in measured))


class NcclTests(Layout):
    triggers = ("busbw", "nThread ", "#  Rank ", "#   Rank ", "Collective test s", "Out of bounds v", "Avg bus b")

    def __init__(self, opened: Callable[[Layout, Benchmark], None]) -> None:
        super().__init__(opened)
        self._test: str | None = None
        self._ranks = 0
        self._hosts: dict[str, None] = {}
        self._table: Benchmark | None = None
        self._columns: list[str] = []
        self._has_root = False
        self._time_scale = 1
        self._begun: list[str] = []

    def heading(self, line: str) -> bool:
        if found := _RANK.search(line):
            self._ranks = max(self._ranks, int(found[1]) + 1)
            if len(self._hosts) < _MOST_HOSTS:
                self._hosts[found[2]] = None
        elif found := _HEADER.search(line):
            self._columns = [name for name in self._own_part(found[2]).split() if name != "timestamp"]
            self._has_root = "root" in found[1]
            self._time_scale = 1000 if "res" in self._columns else 1
            self._open()
        elif found := _TITLE.search(line):
            self._test = found[1].removesuffix("_perf")
        elif "nThread " in line and "minBytes" in line:
            self._ranks, self._hosts = 0, {}
        elif found := _CHECKS.search(line):
            if found[1] == "FAILED":
                (self._table or self._open()).note_corruption(line)
        elif (found := _AVERAGE.search(line)) and self._table:
            self._end_row(self._table)
            self._table.avg_busbw_gbs, self._table.complete = figure(found[1]), True
            self._table = None
        else:
            return False
        return True

    def _open(self) -> Benchmark:
        self._table = Benchmark(TOOL, self._test, self._ranks or None, list(self._hosts), complete=False)
        self._test, self._ranks, self._hosts, self._begun = None, 0, {}, []
        self._opened(self, self._table)
        return self._table

    def row(self, line: str, table: Benchmark) -> bool:
        """A row is printed piece by piece, and NCCL's own lines fall between the pieces."""
        cells = self._own_part(line).split()
        if len(cells) > 2 and None not in map(whole, cells[:2]) and (cells[2][0].isalpha() or cells[2] == "-1"):
            self._end_row(table)
            self._begun = cells
        elif cells and self._begun and all(cell == "N/A" or figure(cell) is not None for cell in cells[:3]):
            self._begun += cells
        else:
            return False
        if len(self._results()) >= max(self._group_ends(), default=0):
            self._end_row(table)
        return True

    def _words(self) -> list[str]:
        return [cell for cell in self._begun[2:4] if cell[0].isalpha()]

    def _results(self) -> list[str]:
        return self._begun[2 + len(self._words()) + self._has_root :]

    def _end_row(self, table: Benchmark) -> None:
        """Some builds leave out the in-place run, but not its headings."""
        results = self._results()
        if len(results) in self._group_ends() or len(results) > max(self._group_ends(), default=0):
            variant = " ".join(word for word in self._words() if word != "none")
            if point := merged(int(self._begun[0]), variant, self._groups(results)):
                table.add(point, " ".join(self._begun))
        self._begun = []

    def _group_ends(self) -> list[int]:
        return [at for at, name in enumerate(self._columns, 1) if name in ("busbw", "#wrong", "error", "res")]

    def _groups(self, cells: list[str]) -> list[Point]:
        groups: list[dict[str, float | None]] = []
        for name, cell in zip(self._columns, cells, strict=False):
            if name in ("time", "cputime"):
                time = figure(cell)
                groups.append({"time": time and round(time * self._time_scale, 3)})
            else:
                groups[-1][name] = figure(cell)
        return [
            Point(0, each["time"], each.get("algbw"), each.get("busbw"), round(each.get("#wrong") or 0))
            for each in groups
        ]

    def _own_part(self, line: str) -> str:
        """NCCL's line starts with its host's name, with no space after the cell before it."""
        found = _LOG.search(line) if "NCCL" in line else None
        if not found:
            return line
        before = line[: found.start()]
        if found[0][0] != ":":
            return before
        if " " not in before.strip():
            return ""
        hosts = [host for host in (self._table.hosts if self._table else ()) if before.endswith(host)]
        return before.removesuffix(max(hosts, key=len)) if hosts else _HOST.sub("", before)
