"""Observed layouts are real switches' output in networktocode/ntc-templates. The article is a public tuning note."""

from rocewatch.metrics.model import Metric
from rocewatch.platforms.comware.commands import COMMANDS

_OF_COLLECTOR = {
    "version": "observed",
    "pfc": "vendor manual",
    "port": "observed",
    "ingress_drops": "article only",
    "ecn_profiles": "article only",
    "lldp": "observed",
}
EVIDENCE: dict[Metric, tuple[str, str]] = {
    metric: (command.text, _OF_COLLECTOR[command.collector]) for command in COMMANDS for metric in command.metrics
}
