"""Prometheus with the shipped rules and the shipped scrape interval, for the benchmarks that run it in real time."""

import yaml

from rocewatch.config.root import Config
from rocewatch.lab.children import free_address
from rocewatch.lab.programs import find
from rocewatch.rules.files import write_rules

SCRAPE_SECONDS = 15


def start_prometheus(children, name, jobs, alertmanager=None):
    folder, address = children.folder / name, free_address()
    settings = {
        "global": {"scrape_interval": f"{SCRAPE_SECONDS}s"},
        "rule_files": [str(path) for path in write_rules(Config(), folder)],
        "scrape_configs": jobs,
    }
    if alertmanager:
        settings["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]}
    (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
    flags = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data"]
    return children.start(name, address, [find("prometheus"), *flags, f"--web.listen-address={address}"])
