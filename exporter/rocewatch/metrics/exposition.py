"""Readings as Prometheus text."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from rocewatch.metrics.model import Metric, Reading

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n"} | dict.fromkeys(
    (*range(10), *range(11, 32), *range(127, 160)), "\ufffd"
)

_Families = dict[Metric, dict[tuple[str, ...], str]]


@lru_cache(maxsize=16384)
def _pairs(names: tuple[str, ...], values: tuple[str, ...]) -> str:
    return ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in zip(names, values, strict=True) if value)


class Lines:
    """Series as text, which can be changed a few at a time. Every one gets the `common` labels."""

    def __init__(self, common: Mapping[str, str] | None = None) -> None:
        self._shared = _pairs(tuple(common), tuple(common.values())) if common else ""
        self._families: _Families = {}

    def put(self, readings: Iterable[Reading]) -> None:
        self._write(readings, self._families)

    def remove(self, readings: Iterable[Reading]) -> None:
        for metric, labels, _ in readings:
            self._families.get(metric, {}).pop(labels, None)

    def page(self, extra: Iterable[Reading]) -> bytes:
        """`extra` is for this page alone."""
        added: _Families = {}
        self._write(extra, added)
        families = self._families | {metric: self._families.get(metric, {}) | added[metric] for metric in added}
        parts = []
        for metric in sorted(families, key=lambda metric: metric.name):
            if lines := families[metric]:
                parts.append(f"# HELP {metric.name} {metric.help}\n# TYPE {metric.name} {metric.kind}\n")
                parts.extend(lines.values())
        return "".join(parts).encode(errors="replace")

    def _write(self, readings: Iterable[Reading], families: _Families) -> None:
        """Prometheus refuses a series given twice, so its last reading wins."""
        shared = self._shared
        for metric, labels, value in readings:
            own = _pairs(metric.labels, labels)
            pairs = f"{shared},{own}" if shared and own else shared or own
            number = int(value) if value % 1 == 0 else value
            line = f"{metric.name}{{{pairs}}} {number}\n" if pairs else f"{metric.name} {number}\n"
            families.setdefault(metric, {})[labels] = line


def render(readings: Iterable[Reading], common: Mapping[str, str] | None = None) -> bytes:
    return Lines(common).page(readings)
