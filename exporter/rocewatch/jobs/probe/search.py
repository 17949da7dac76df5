"""Which pairs to run next, and what the trials so far prove. No I/O.

A slow pair does not say which host is slow, but a fast pair clears both. So a host is blamed only when it has done
badly with several cleared hosts, and well with none.
"""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rocewatch.jobs.probe.trial import Pair, Trial

Outcome = Literal["ok", "slow", "failed", "wrong-results"]
Status = Literal[Outcome, "undecided"]

MOST_ROUNDS = 10
_FEW_HOSTS = 6
_ROUNDS_WITHOUT_A_GOOD_PAIR = 3
_WITNESSES_WANTED = 3
_WITNESSES_NEEDED = 2


class HostResult(NamedTuple):
    """`gbs` is of its best pair. `witnesses` are the cleared hosts with which it did badly."""

    host: str
    status: Status
    gbs: float | None
    jitter: float | None
    witnesses: list[str]


class PathResult(NamedTuple):
    """Two cleared hosts that did badly together. It is `confirmed` if they did so twice, and never well."""

    pair: Pair
    outcome: Outcome
    confirmed: bool


class Search:
    def __init__(self, hosts: Sequence[str], slow_ratio: float, least_gbs: float | None = None) -> None:
        self.hosts = list(hosts)
        self.trials: list[Trial] = []
        self.rounds = 0
        self.best_gbs: float | None = None
        self.least_gbs = least_gbs
        self._slow_ratio = slow_ratio
        self._opening = opening_rounds(hosts)
        self._by_host: dict[str, dict[str, list[Trial]]] = {host: defaultdict(list) for host in hosts}
        self._cleared: set[str] = set()

    def record(self, trials: Sequence[Trial]) -> None:
        self.rounds += 1
        self.trials += trials
        for trial in trials:
            first, second = trial.pair
            self._by_host[first][second].append(trial)
            self._by_host[second][first].append(trial)
        self.best_gbs = max((trial.gbs for trial in self.trials if trial.gbs), default=None)
        self._cleared = {host for trial in self.trials if self.outcome(trial) == "ok" for host in trial.pair}

    def outcome(self, trial: Trial) -> Outcome:
        if run := trial.failed_run:
            return run.failure or "failed"
        floor = self.least_gbs or self._slow_ratio * (self.best_gbs or 0)
        return "ok" if trial.gbs and trial.gbs >= floor else "slow"

    def next_round(self) -> list[Pair]:
        """Disjoint pairs; none once the search is over."""
        if self.rounds < len(self._opening):
            return self._opening[self.rounds]
        if self.rounds >= (MOST_ROUNDS if self._cleared else _ROUNDS_WITHOUT_A_GOOD_PAIR):
            return []
        wanted = min(_WITNESSES_WANTED, len(self._cleared)) or 1
        witnessed = {host: len(self._witnesses(host)) for host in self.hosts if host not in self._cleared}
        suspects = sorted((host for host in witnessed if witnessed[host] < wanted), key=lambda host: witnessed[host])
        free = dict.fromkeys(host for host in self.hosts if host in self._cleared)
        pairs: list[Pair] = []
        left: dict[str, None] = {}
        for suspect in suspects:
            if partner := self._take_stranger(suspect, free):
                pairs.append((suspect, partner))
            elif not witnessed[suspect]:
                left[suspect] = None
        # Where cleared hosts are scarce, two suspects may still clear each other.
        while left:
            suspect, _ = left.popitem()
            if partner := self._take_stranger(suspect, left):
                pairs.append((partner, suspect))
        for (first, second), trials in self._doubtful_paths().items():
            if len(trials) == 1 and first in free and second in free:
                del free[first], free[second]
                pairs.append((first, second))
        return pairs

    def _take_stranger(self, host: str, free: dict[str, None]) -> str | None:
        """The free host that has had the fewest partners, so that no one witness decides every case."""
        strangers = (other for other in free if other not in self._by_host[host])
        if partner := min(strangers, key=lambda other: len(self._by_host[other]), default=None):
            del free[partner]
        return partner

    def _witnesses(self, host: str) -> list[str]:
        return [other for other in self._by_host[host] if other in self._cleared]

    def _doubtful_paths(self) -> dict[Pair, list[Trial]]:
        pairs = {
            frozenset(trial.pair): trial.pair
            for trial in self.trials
            if self.outcome(trial) != "ok" and self._cleared.issuperset(trial.pair)
        }
        return {(first, second): self._by_host[first][second] for first, second in pairs.values()}

    def paths(self) -> list[PathResult]:
        found = []
        for pair, trials in self._doubtful_paths().items():
            bad = [outcome for outcome in map(self.outcome, trials) if outcome != "ok"]
            found.append(PathResult(pair, _gravest(bad), len(bad) == len(trials) > 1))
        return found

    @property
    def has_yardstick(self) -> bool:
        """One pair that ran is as fast as the fastest, whatever its speed."""
        return bool(self.least_gbs) or len({frozenset(each.pair) for each in self.trials if each.gbs is not None}) > 1

    def results(self) -> list[HostResult]:
        found = [self._result(host) for host in self.hosts]
        slow = [each.gbs or 0 for each in found if each.status == "slow"]
        if self.least_gbs or 2 * len(slow) <= len(found):
            return found
        # Most hosts look slow, but the few fast ones may only share a better path. Blame just those far below the rest.
        floor = self._slow_ratio * statistics.median(slow)
        return [
            each._replace(status="undecided") if each.status == "slow" and (each.gbs or 0) >= floor else each
            for each in found
        ]

    def _result(self, host: str) -> HostResult:
        trials = [trial for some in self._by_host[host].values() for trial in some]
        gbs = max((trial.gbs for trial in trials if trial.gbs is not None), default=None)
        jitters = [trial.jitter for trial in trials if trial.jitter is not None]
        # Either host of a pair can make it unsteady, so a host answers only for its steadiest.
        result = HostResult(host, "undecided", gbs, min(jitters, default=None), [])
        if host in self._cleared:
            return result._replace(status="ok") if self.has_yardstick else result
        witnesses = self._witnesses(host)
        if len(witnesses) < _WITNESSES_NEEDED:
            return result._replace(witnesses=witnesses)
        outcomes = [self.outcome(trial) for other in witnesses for trial in self._by_host[host][other]]
        return result._replace(status=_gravest(outcomes), witnesses=witnesses)


def _gravest(outcomes: Sequence[Outcome]) -> Outcome:
    return "wrong-results" if "wrong-results" in outcomes else "failed" if "failed" in outcomes else "slow"


def opening_rounds(hosts: Sequence[str]) -> list[list[Pair]]:
    """Neighbours in the host file, which mostly share a leaf; then hosts half the file apart.

    Among a few hosts, one or two slow ones could be in all of those pairs and so pass for normal. So they all meet.
    """
    count, half = len(hosts), len(hosts) // 2
    if count > _FEW_HOSTS:
        return [list(zip(hosts[::2], hosts[1::2], strict=False)), list(zip(hosts[:half], hosts[-half:], strict=True))]
    rounds: dict[int, list[Pair]] = defaultdict(list)
    for first, second in itertools.combinations(range(count), 2):
        rounds[(first + second) % count].append((hosts[first], hosts[second]))
    return list(rounds.values())
