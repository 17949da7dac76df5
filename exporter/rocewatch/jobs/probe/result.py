"""What a probe found."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from rocewatch.jobs.probe.counters import Counters
from rocewatch.jobs.probe.ping import Ping
from rocewatch.jobs.probe.search import HostResult, Search


@dataclass
class ProbeResult:
    """`search` is None if no benchmark was asked for. `stopped_for` says why the probe ended early."""

    start: float
    end: float
    search: Search | None
    pings: list[Ping] = field(default_factory=list)
    counters: Counters | None = None
    stopped_for: str = ""

    @cached_property
    def hosts(self) -> list[HostResult]:
        return self.search.results() if self.search else []

    @property
    def blamed(self) -> list[HostResult]:
        return [each for each in self.hosts if each.status not in ("ok", "undecided")]

    @property
    def undecided(self) -> list[str]:
        return [each.host for each in self.hosts if each.status == "undecided"]

    @property
    def unplaced(self) -> bool:
        """Something is wrong, but not which host or path. If no run worked at all, it may be only the command."""
        if not (search := self.search):
            return False
        blamed, undecided = {each.host for each in self.blamed}, set(self.undecided)
        confirmed = {frozenset(path.pair) for path in search.paths() if path.confirmed}
        return any(
            outcome == "wrong-results" or (outcome != "ok" and search.best_gbs and undecided.intersection(trial.pair))
            for trial in search.trials
            if blamed.isdisjoint(trial.pair) and frozenset(trial.pair) not in confirmed
            for outcome in (search.outcome(trial),)
        )

    @property
    def status(self) -> Literal["healthy", "found", "too-little-data"]:
        paths = self.search.paths() if self.search else []
        if self.blamed or self.unplaced or any(p.confirmed for p in paths) or any(p.faulty for p in self.pings):
            return "found"
        if self.undecided or paths or self.stopped_for or any(ping.status != "ok" for ping in self.pings):
            return "too-little-data"
        return "healthy"
