"""Settings compared across the cluster. These panels need no analyzer."""

from dashboards.panels import Column, Panel, figures
from dashboards.queries import FABRIC, PORT, ROWS


def odd_ones(title: str, reading: str, metric: str, labels: str, value: str) -> Panel:
    """Where more than half agree, the median is their value."""
    each = FABRIC.by(labels, metric)
    usual = f"on (dscp) group_left () quantile by (dscp) (0.5, {each})"
    return figures(
        title,
        f"{reading} Listed are those that differ from the median of the whole cluster; at most {ROWS}. "
        "A fault that most of them share shows only as a finding.",
        labels,
        Column(value, each),
        Column("Median", f"0 * {each} + {usual}"),
        rows=f"topk({ROWS}, {each} != {usual})",
        empty="None differs among those that report this map.",
    )


def nic_classes() -> Panel:
    reading = "The traffic class that each NIC gives a DSCP. A NIC with another class sends RoCE outside PFC's care."
    return odd_ones("NICs with another DSCP map", reading, "roce_dscp_traffic_class", f"{PORT}, dscp", "Class")
