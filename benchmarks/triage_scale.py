"""Triage's CPU time as the fabric grows.

A small fabric triaged over and over stays in the processor's cache ("cached"), and a large one cannot. So each size is
also timed on as many copies, in turn, as make up the large one.
"""

import time

from rocewatch.config.thresholds import Thresholds
from rocewatch.triage.engine import triage
from tests.triage.cases import picture_of
from tests.triage.large import large_series

SIZES = (416, 4096)


def cpu_seconds(work, repeats=5):
    best = float("inf")
    for _ in range(repeats):
        began = time.process_time()
        work()
        best = min(best, time.process_time() - began)
    return best


def measure(npus, storm):
    series = large_series(npus, storm)
    copies = [picture_of(series) for _ in range(round(max(SIZES) / npus))]
    return (
        len(copies[0].ports()),
        cpu_seconds(lambda: picture_of(series), 2),
        cpu_seconds(lambda: [triage(each, Thresholds()) for each in copies]) / len(copies),
        cpu_seconds(lambda: triage(copies[0], Thresholds())),
    )


def main():
    print(f"{'fabric':<22}{'ports':>8}{'loading':>10}{'triage':>10}{'cached':>10}")
    for name, storm in (("scattered incasts", False), ("a storm stops it all", True)):
        small, large = (measure(npus, storm) for npus in SIZES)
        for ports, loading, triaging, cached in (small, large):
            print(f"{name:<22}{ports:>8,}{loading:>9.2f}s{triaging:>9.3f}s{cached:>9.3f}s")
        print(
            f"{'  growth':<22}"
            + "".join(f"{b / a:>{width}.1f}x" for a, b, width in zip(small, large, (7, 9, 9, 9), strict=True))
        )


if __name__ == "__main__":
    main()
