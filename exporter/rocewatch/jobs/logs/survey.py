"""One pass over the logs, which notes every line that says something."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from rocewatch.jobs.logs import facts, hccl, mpi, nccl
from rocewatch.jobs.logs.clock import Clock
from rocewatch.jobs.logs.lines import REACH, Line, records
from rocewatch.jobs.logs.reader import Source
from rocewatch.jobs.logs.result import Evidence, Sighting
from rocewatch.jobs.logs.sieve import Sieve
from rocewatch.jobs.logs.signature import HARMLESS, UNEXPLAINED, Signature

SIGNATURES = [*nccl.SIGNATURES, *hccl.SIGNATURES, *mpi.SIGNATURES]
ALARMS = [
    "NCCL WARN",
    "UCX  WARN",
    "ERROR",
    "FATAL",
    "Error: ",
    " error: ",
    "Traceback (most recent",
    "Segmentation fault",
    "(core dumped)",
]
_MOST_UNEXPLAINED = 10
_MOST_SIGHTINGS_A_CAUSE = 20_000
_ENVIRONMENT = re.compile(
    r"""(?:(?<![\w-])[A-Z][A-Z0-9_]{2,}(?:=|['"]: ?['"]).*?){3}|^\W*(?:export |declare -x )?[A-Z][A-Z0-9_]+=|"env" ?:"""
)
_NOT_AN_ALARM = re.compile(
    r"NCCL INFO|\w_ERROR|ERROR_(?!LOG)|\[(?:INFO|DEBUG|EVENT)\]|Warning: |UCX  (?:DEBUG|DIAG|INFO)"
)
_SURELY_AN_ALARM = re.compile(r"NCCL WARN|UCX  (?:WARN|ERROR)|\[ERROR\]")
_MPI_TAG = re.compile(rb",\d+\](?:\[[\w.:-]+\])?<std(?:out|err)>:")
_DIGITS = re.compile(r"0x[\da-f]+|\d+")


class Survey:
    def __init__(self) -> None:
        self.nccl = facts.NcclFacts()
        self.hccl = hccl.HcclFacts()
        self.clock = Clock()
        self.sightings: dict[str, dict[object, Sighting]] = {}
        self.unexplained: dict[str, Evidence] = {}
        self.hosts: set[str] = set()
        self.gaps: list[str] = []
        self.has_mpi_tags = False
        self.has_results = False
        triggers = [*(signature.trigger for signature in SIGNATURES), *ALARMS, *facts.TRIGGERS, *hccl.TRIGGERS]
        self._sieve = Sieve(trigger.encode() for trigger in triggers)

    def read(self, source: Source) -> None:
        for batch in _batches(source, self._sieve):
            self._read_batch(source.name, *batch)
        self.gaps += source.gaps

    def _read_batch(self, file: str, lines: list[bytes], first: int, picked: list[int]) -> None:
        self.has_mpi_tags = self.has_mpi_tags or any(map(_MPI_TAG.search, lines[:5]))
        for index in picked:
            for line in records(file, first + index, lines, index):
                self._note(line)

    def _note(self, line: Line) -> None:
        text = line.text
        if (
            text.count("=") + text.count('": ') + text.count("': ")
            and _ENVIRONMENT.search(text)
            and not _SURELY_AN_ALARM.search(text)
        ):
            return
        self.clock.note(text)
        self.nccl.note(line)
        self.hccl.note(line)
        if line.host:
            self.hosts.add(line.host)
        for signature in SIGNATURES:
            if signature.trigger in text and (groups := signature.match(line)) is not None:
                self._sight(signature, groups, line)
                return
        if _SURELY_AN_ALARM.search(text) or (any(word in text for word in ALARMS) and not _NOT_AN_ALARM.search(text)):
            self._leave_unexplained(line)

    def _sight(self, signature: Signature, groups: dict[str, str], line: Line) -> None:
        if signature.cause == UNEXPLAINED:
            self._leave_unexplained(line)
        elif signature.cause != HARMLESS:
            host = groups.get("host") or line.host or _rank(groups.get("rank"), line.rank)
            peer = groups.get("peer") or _rank(groups.get("peer_rank"), None)
            try:
                detail = signature.detail.format_map(groups)
            except KeyError:
                detail = ""
            seen = self.sightings.setdefault(signature.cause, {})
            if len(seen) < _MOST_SIGHTINGS_A_CAUSE:
                sighting = Sighting(
                    signature.cause, Evidence.of(line), signature.blame, host, peer, detail, signature.rank
                )
                seen.setdefault((id(signature), host, peer, detail), sighting)

    def _leave_unexplained(self, line: Line) -> None:
        if len(self.unexplained) < _MOST_UNEXPLAINED:
            self.unexplained.setdefault(_DIGITS.sub("", line.text), Evidence.of(line))


def _rank(text: str | None, default: int | None) -> int | None:
    return int(text[:9]) if text else default


def _batches(source: Source, sieve: Sieve) -> Iterator[tuple[list[bytes], int, list[int]]]:
    """Lines, the number of the first, and the indexes to read. Each of those has its neighbours on both sides."""
    lines: list[bytes] = []
    waiting: list[int] = []
    first = 1
    for block in source.blocks():
        fresh = block.split(b"\n")
        waiting += [len(lines) + index for index in sieve.pick(block, fresh)]
        lines += fresh[:-1]
        ready = len(lines) - REACH
        yield lines, first, [index for index in waiting if index < ready]
        dropped = max(0, ready - REACH)
        lines, first = lines[dropped:], first + dropped
        waiting = [index - dropped for index in waiting if index >= ready]
    yield lines, first, waiting
