"""A diagnosis as JSON."""

from typing import Any

from rocewatch.jobs.logs.result import Evidence, Finding
from rocewatch.jobs.logs.verdict import Diagnosis
from rocewatch.text import printable


def diagnosis_json(diagnosis: Diagnosis) -> dict[str, Any]:
    return {
        "schema": 1,
        "status": diagnosis.status,
        "verdict": diagnosis.verdict and _finding(diagnosis.verdict),
        "also": [_finding(finding) for finding in diagnosis.also],
        "unrecognised": [_evidence(evidence) for evidence in diagnosis.unrecognised],
        "gaps": diagnosis.gaps,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "cause": finding.cause,
        "host": finding.host,
        "hosts": finding.hosts,
        "summary": printable(finding.summary, 2000),
        "evidence": [_evidence(evidence) for evidence in finding.evidence],
        "next_steps": [step._asdict() for step in finding.next_steps],
    }


def _evidence(evidence: Evidence) -> dict[str, Any]:
    return {"file": evidence.file, "line": evidence.line, "text": printable(evidence.text, 600)}
