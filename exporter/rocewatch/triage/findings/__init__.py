"""Configuration faults."""

from rocewatch.config.thresholds import Thresholds
from rocewatch.triage.picture import Picture
from rocewatch.triage.result import Finding


def find_all(picture: Picture, limits: Thresholds) -> list[Finding]:
    return []


def explains(finding: Finding, cause: str, priority: int | None, at_origin: bool) -> bool:
    """Whether a finding on an incident's origin link, or else on one of its victims, helps to explain it."""
    return at_origin
