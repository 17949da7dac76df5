"""The whole configuration file."""

from pathlib import Path

from rocewatch.config.alerting import Alerting
from rocewatch.config.document import Document
from rocewatch.config.fabric import Intent
from rocewatch.config.node import NodeConfig
from rocewatch.config.prometheus import PrometheusConfig
from rocewatch.config.switches import SwitchSections
from rocewatch.config.thresholds import Thresholds


class Config(SwitchSections):
    fabric: Intent = Intent()
    thresholds: Thresholds = Thresholds()
    alerting: Alerting = Alerting()
    node: NodeConfig = NodeConfig()
    prometheus: PrometheusConfig = PrometheusConfig()


def load_config(path: Path | None) -> Config:
    return Config() if path is None else Document(path).validate(Config)
