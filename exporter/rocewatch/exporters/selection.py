"""Leave out the queues and DSCP entries that say nothing; they would be most of a fabric's series."""

from collections.abc import Iterator, Sequence

from rocewatch.config.fabric import Intent
from rocewatch.metrics import host, link, switch
from rocewatch.metrics.model import QUEUE, Metric, Reading

_USUAL_DSCPS = (24, 25, 26, 33, 48)
# A NIC's class map is only of use whole, and a PFC setting of 0 is how "off" differs from "not read".
_WHOLE = (host.PRIORITY_TRAFFIC_CLASS, link.PFC_ENABLED)
_DSCP_MAPS = (host.DSCP_TRAFFIC_CLASS, host.DSCP_PRIORITY, switch.DOMAIN_DSCP_PRIORITY)


class Selection:
    """For one device. A queue is kept from the first time that it is lossless, configured or counts anything."""

    def __init__(self, intent: Intent) -> None:
        self._queues: set[tuple[str, ...]] = set()
        self.follow(intent)

    def follow(self, intent: Intent) -> None:
        classes = (*intent.data, *intent.cnp)
        self._dscps = {str(dscp) for dscp in (*_USUAL_DSCPS, *(each.dscp for each in classes))}
        self._priorities = {str(each.priority) for each in intent.data}

    def queue_count(self) -> int:
        return len(self._queues)

    def keep(self, readings: Sequence[Reading]) -> Iterator[Reading]:
        by_queue = {metric for metric in {reading.metric for reading in readings} if _is_by_queue(metric)}
        self._queues.update(labels[:2] for metric, labels, value in readings if value and metric in by_queue)
        self._queues.update(labels for metric, labels, value in readings if value and metric is link.PFC_ENABLED)
        for reading in readings:
            metric, labels, value = reading
            if metric in by_queue:
                if labels[:2] in self._queues or labels[1] in self._priorities:
                    yield reading
            elif metric in _DSCP_MAPS:
                dscp = reading.label("dscp")
                if dscp in self._dscps or value != (0 if metric is host.DSCP_TRAFFIC_CLASS else int(dscp) // 8):
                    yield reading
            else:
                yield reading


def _is_by_queue(metric: Metric) -> bool:
    return metric.labels[:2] == QUEUE and metric not in _WHOLE
