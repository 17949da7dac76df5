"""Rewrite the committed files that are made from the source."""

from pathlib import Path

from rocewatch.config.thresholds import Thresholds
from rocewatch.metrics.catalogue import catalogue

ROOT = Path(__file__).parent.parent
MARKER = "<!-- The rest of this page is written by `make generate`. -->\n"


def _introduction(name: str) -> str:
    return (ROOT / "docs" / name).read_text().partition(MARKER)[0] + MARKER


def thresholds_page() -> str:
    page = _introduction("thresholds.md") + "\n| Name | Default | Meaning and source |\n|---|---|---|\n"
    for name, field in Thresholds.model_fields.items():
        page += f"| `{name}` | {field.default:g} | {field.description} |\n"
    return page


def metrics_page() -> str:
    page = _introduction("metrics.md")
    for module, metrics in catalogue().items():
        page += f"\n## {module.__name__.rpartition('.')[2].capitalize()}\n\n{module.__doc__}\n\n"
        page += "| Name | Labels | Clock | Meaning |\n|---|---|---|---|\n"
        for metric in metrics:
            page += f"| `{metric.name}` | {', '.join(metric.labels)} | {metric.collector or ''} | {metric.help} |\n"
    return page


if __name__ == "__main__":
    (ROOT / "docs" / "metrics.md").write_text(metrics_page())
    (ROOT / "docs" / "thresholds.md").write_text(thresholds_page())
