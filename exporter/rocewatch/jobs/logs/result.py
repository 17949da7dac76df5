"""What a diagnosis is made of."""

from dataclasses import dataclass
from typing import NamedTuple

from rocewatch.jobs.logs.lines import Line
from rocewatch.jobs.logs.signature import Blame
from rocewatch.triage.result import Step

_LONGEST = 600


class Evidence(NamedTuple):
    file: str
    line: int
    text: str

    @staticmethod
    def of(line: Line) -> "Evidence":
        return Evidence(line.file, line.number, line.text.strip()[:_LONGEST])


class Sighting(NamedTuple):
    """One sign of a cause. `host` printed it; `host` and `peer` are each a name, an address or a rank."""

    cause: str
    evidence: Evidence
    blame: Blame
    host: str | int | None = None
    peer: str | int | None = None
    detail: str = ""
    rank: int | None = None


@dataclass(frozen=True)
class Finding:
    """`host` is the one to look at first. `hosts` are all that show the fault or are named by it."""

    cause: str
    rank: int
    host: str | None
    hosts: list[str]
    summary: str
    evidence: list[Evidence]
    next_steps: list[Step]
