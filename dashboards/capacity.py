"""Weeks and months, from the hourly roll-ups. Sums are divided; ratios are never averaged."""

from typing import NamedTuple

from dashboards.board import Board, choice_or_all
from dashboards.panels import PLAIN, SHARE, Column, Panel, figures, graph, tile
from dashboards.queries import FABRIC, PORT, Scope

_CHOSEN = Scope('tier=~"$tier", device=~"$device"')
_OBSERVED = "roce:observed_seconds:sum1h"
_LINK = f"{PORT}, tier"
_WORST = 20
_NO_ROLLUPS = "Not reported. Roll-ups are written once an hour."


class _Ratio(NamedTuple):
    title: str
    reading: str
    part: str
    whole: str
    scale: int = 1

    @property
    def unit(self) -> str:
        return SHARE if self.scale == 1 else PLAIN

    def expr(self, labels: str, window: str = "$__range") -> str:
        part, whole = (
            f"sum by ({labels}) (sum_over_time({_CHOSEN(f'roce:{name}:sum1h')}[{window}]))"
            for name in (self.part, self.whole)
        )
        return f"{self.scale} * {part} / ({whole} > 0)"

    def column(self, labels: str) -> Column:
        return Column(self.title, self.expr(labels), self.unit)


_DROPS = _Ratio(
    "Drops per million",
    "Packets that switches dropped on the way out, of each million offered.",
    "egress_dropped_packets",
    "egress_offered_packets",
    1_000_000,
)
_PAUSED = _Ratio("Time paused", "The share of time that NICs could not send.", "paused_seconds", "pause_timed_seconds")
_PAUSED_AT_MOST = _Ratio(
    "Paused at most",
    "An upper bound from frames, for ports that do not time their pauses.",
    "paused_at_most_seconds",
    "pause_counted_seconds",
)
_MARKED = _Ratio("ECN ratio", "The share of packets that switches marked.", "ecn_marked_packets", "ecn_watched_packets")
_LOAD = _Ratio("Mean load", "Bytes sent, of those that the ports could have sent.", "sent_bytes", "capacity_bytes")
_RATIOS = (_DROPS, _PAUSED, _PAUSED_AT_MOST, _MARKED, _LOAD)


def _p95(labels: str) -> str:
    return f"max by ({labels}) (quantile_over_time(0.95, {_CHOSEN('roce:load:p95_1h')}[$__range]))"


def _coverage(labels: str, window: str = "$__range", seconds: str = "$__range_s") -> str:
    observed = f"sum by ({_LINK}) (sum_over_time({_CHOSEN(_OBSERVED)}[{window}]))"
    return f"clamp_max(avg by ({labels}) ({observed}) / {seconds}, 1)"


def _table(title: str, reading: str, labels: str, rows: str = "", by_load: bool = False) -> Panel:
    load = Column("p95 load" if labels == _LINK else "Busiest p95 load", _p95(labels), SHARE)
    # Only switches count drops, and only NICs time their pauses.
    by_drops = rows and not by_load
    ratios = [ratio.column(labels) for ratio in _RATIOS if not (by_drops and ratio is _PAUSED)]
    columns = [load, *ratios] if by_load else [*ratios, load]
    return figures(
        title,
        f"{reading} Each figure covers only the part of the range that was read: see its coverage.",
        labels,
        *columns,
        Column("Coverage", _coverage(labels), SHARE),
        rows=rows,
        empty=_NO_ROLLUPS,
    )


def _trend(title: str, reading: str, unit: str, expr: str) -> Panel:
    return graph(f"{title} by tier", reading, unit, {"{{tier}}": expr}, _NO_ROLLUPS).interval("1h").max_data_points(100)


def board() -> Board:
    coverage = tile(
        "Coverage",
        "The share of the range in which the average port was read. Every figure here rests on that part alone.",
        _coverage(""),
        SHARE,
        ((0, "red"), (0.5, "orange"), (0.9, "green")),
        empty=_NO_ROLLUPS,
    )
    tiles = [tile(each.title, each.reading, each.expr(""), each.unit) for each in (_DROPS, _PAUSED, _MARKED)]
    trends = [_trend(each.title, each.reading, each.unit, each.expr("tier", "$__interval")) for each in _RATIOS]
    read = _coverage("tier", "$__interval", "($__interval_ms / 1000)")
    trends.append(_trend("Coverage", "Where this dips, the other graphs rest on less.", SHARE, read))
    device = "role, device"
    return Board(
        "roce-capacity",
        "Capacity",
        "Drops, pauses, marks and load over weeks. For forecasts, run `rocewatch capacity`.",
        {
            "The whole range": [[*tiles, coverage], [_table("Tiers", "All the ports of each tier.", "tier")]],
            "Trends": [trends[:3], trends[3:]],
            "Worst switches and links": [
                [
                    _table(
                        "Switches that drop most",
                        f"The worst {_WORST}.",
                        device,
                        f"topk({_WORST}, {_DROPS.expr(device)})",
                    )
                ],
                [
                    _table(
                        "Links that drop most",
                        f"The worst {_WORST}, each named by the port that sends.",
                        _LINK,
                        f"topk({_WORST}, {_DROPS.expr(_LINK)})",
                    )
                ],
                [
                    _table(
                        "Busiest links",
                        f"The {_WORST} with the highest p95 load: the 95th percentile of their hours' own.",
                        _LINK,
                        f"topk({_WORST}, {_p95(_LINK)})",
                        by_load=True,
                    )
                ],
            ],
        },
        [choice_or_all("tier", FABRIC(_OBSERVED)), choice_or_all("device", FABRIC(_OBSERVED, 'tier=~"$tier"'))],
        since="now-7d",
        refresh="",
        # A long-term store may hold nothing but the roll-ups.
        clusters_from=f'{{__name__=~"roce_device_up|{_OBSERVED}"}}',
    )
