"""Readings as Prometheus text."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from rocewatch.metrics.model import Metric, Reading

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n"} | dict.fromkeys(
    (*range(10), *range(11, 32), *range(127, 160)), "\ufffd"
)


@lru_cache(maxsize=16384)
def _pairs(names: tuple[str, ...], values: tuple[str, ...]) -> str:
    return ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in zip(names, values, strict=True) if value)


def render(readings: Iterable[Reading], common: Mapping[str, str] | None = None) -> bytes:
    """Every series gets the `common` labels. Prometheus refuses a series given twice, so its last reading wins."""
    families: dict[Metric, dict[tuple[str, ...], float]] = {}
    for metric, labels, value in readings:
        families.setdefault(metric, {})[labels] = value
    shared = _pairs(tuple(common), tuple(common.values())) if common else ""
    lines = []
    for metric in sorted(families, key=lambda metric: metric.name):
        lines.append(f"# HELP {metric.name} {metric.help}\n# TYPE {metric.name} {metric.kind}\n")
        for labels, value in families[metric].items():
            own = _pairs(metric.labels, labels)
            pairs = f"{shared},{own}" if shared and own else shared or own
            number = int(value) if value % 1 == 0 else value
            lines.append(f"{metric.name}{{{pairs}}} {number}\n" if pairs else f"{metric.name} {number}\n")
    return "".join(lines).encode(errors="replace")
