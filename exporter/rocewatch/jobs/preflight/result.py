"""What a check concludes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["ok", "fault", "could-not-check"]
WORST_FIRST: tuple[Status, ...] = ("fault", "could-not-check", "ok")


@dataclass(frozen=True)
class Result:
    """`hosts` is empty where the result is about the job as a whole."""

    check: str
    status: Status
    evidence: tuple[str, ...]
    next_steps: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()

    def on(self, *hosts: str) -> "Result":
        return replace(self, hosts=hosts)


def ok(check: str, *evidence: str) -> Result:
    return Result(check, "ok", evidence)


def fault(check: str, evidence: str, fix: str) -> Result:
    return Result(check, "fault", (evidence,), (fix,))


def unseen(check: str, evidence: str, fix: str = "") -> Result:
    return Result(check, "could-not-check", (evidence,), (fix,) if fix else ())


def worst(results: Iterable[Result]) -> list[Result]:
    """One result for each check and status. A check is ok only where no part of it is anything else."""
    parts: dict[tuple[str, Status], list[Result]] = {}
    for result in results:
        parts.setdefault((result.check, result.status), []).append(result)
    not_ok = {check for check, status in parts if status != "ok"}
    return [
        Result(
            check,
            status,
            tuple(dict.fromkeys(line for part in same for line in part.evidence)),
            tuple(dict.fromkeys(step for part in same for step in part.next_steps)),
            tuple(dict.fromkeys(host for part in same for host in part.hosts)),
        )
        for (check, status), same in parts.items()
        if status != "ok" or check not in not_ok
    ]


def across_hosts(results: Iterable[Result]) -> list[Result]:
    """Hosts with the same result share it. Faults come first."""
    hosts: dict[Result, list[str]] = {}
    for result in results:
        hosts.setdefault(result.on(), []).extend(result.hosts)
    return sorted((result.on(*names) for result, names in hosts.items()), key=lambda r: WORST_FIRST.index(r.status))


def listed(names: Iterable[str], most: int = 16) -> str:
    shown = list(names)
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "") or "none"


def size(kib: int) -> str:
    unit, scale = ("GiB", 2**20) if kib >= 2**20 else ("MiB", 2**10) if kib >= 2**10 else ("KiB", 1)
    return f"{kib / scale:.4g} {unit}"
