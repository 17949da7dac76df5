"""What every source does to its series: keep one fabric's, and only those that still stand."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rocewatch.config.alerting import Alerting
from rocewatch.errors import RocewatchError
from rocewatch.text import printable
from rocewatch.triage.assemble import EVERY_SAMPLE, LAST_KNOWN, LAST_SAMPLE
from rocewatch.triage.window import Series

WANTED = {metric.name: metric for metric in (*EVERY_SAMPLE, *LAST_SAMPLE, *LAST_KNOWN)}
REMEMBERED = frozenset(metric.name for metric in LAST_KNOWN)

Target = tuple[str | None, ...]


def target_of(labels: Mapping[str, str]) -> Target:
    """The series of one target come on one page, so they share their times."""
    return labels.get("device"), labels.get("job"), labels.get("instance")


def last_pages(series: Iterable[Series]) -> dict[Target, float]:
    latest: dict[Target, float] = {}
    for _, labels, samples in series:
        target = target_of(labels)
        latest[target] = max(samples[-1][0], latest.get(target, 0))
    return latest


def still_exported(series: Sequence[Series]) -> list[Series]:
    """A series that is not on its device's last page has lost its command, and says nothing of the present."""
    latest = last_pages(series)
    return [each for each in series if each.name in REMEMBERED or each.samples[-1][0] == latest[target_of(each.labels)]]


def one_cluster(series: Iterable[Series], alerting: Alerting) -> dict[str, str]:
    """The cluster's labels, empty where it has none. Raises an error that names the selectors if there are several."""
    clusters: set[tuple[tuple[str, str], ...]] = set()
    by_device: dict[str, list[Series]] = defaultdict(list)
    for each in {(target_of(s.labels), *map(s.labels.get, alerting.cluster_labels)): s for s in series}.values():
        clusters.add(tuple((name, each.labels.get(name, "")) for name in alerting.cluster_labels))
        by_device[each.labels.get("device", "")].append(each)
    if len(clusters) > 1:
        raise _several(clusters)
    for namesakes in by_device.values():
        sites = {_site_labels(each, alerting) for each in namesakes}
        if len(sites) > 1:
            names = sorted({name for site in sites for name, _ in site - frozenset.intersection(*sites)})
            raise _several({tuple((name, dict(site).get(name, "")) for name in names) for site in sites})
    return dict(clusters.pop()) if clusters else {}


def _site_labels(series: Series, alerting: Alerting) -> frozenset[tuple[str, str]]:
    known = {"role", "device", *WANTED[series.name].labels, *alerting.dropped_labels}
    return frozenset(pair for pair in series.labels.items() if pair[0] not in known)


def _several(clusters: set[tuple[tuple[str, str], ...]]) -> RocewatchError:
    choices = (" ".join(f"--selector {name}={printable(text)}" for name, text in each) for each in sorted(clusters))
    return RocewatchError(
        f"the series belong to {len(clusters)} clusters, which must not mix. "
        f"Choose one, here or in prometheus.selector: {', or '.join(choices)}"
    )
