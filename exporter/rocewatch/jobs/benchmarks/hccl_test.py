"""The table of hccl_test. It names neither the collective nor the ranks, so it gives no bus bandwidth."""

from rocewatch.jobs.benchmarks.model import Benchmark, Point, figure, whole
from rocewatch.jobs.benchmarks.table import Layout


class HcclTest(Layout):
    triggers = ("data_size(Bytes)",)

    def heading(self, line: str) -> bool:
        if "data_size(Bytes)" not in line or "alg_bandwidth" not in line:
            return False
        self._opened(self, Benchmark("hccl_test"))
        return True

    def row(self, line: str, table: Benchmark) -> bool:
        if "check result failed" in line:
            table.note_corruption(line)
            return True
        cells = [cell.strip() for cell in line.split("|")]
        if len(cells) < 4 or (size := whole(cells[0])) is None or not (time := figure(cells[1])):
            return False
        # The printed bandwidth is in GB/s in some releases and GiB/s in others, under the same heading.
        table.add(Point(size, time, round(size / time / 1000, 5), wrong=int(cells[3].startswith("failed"))), line)
        return True
