"""Rewrite the committed files that are made from the source."""

from pathlib import Path

from rocewatch.metrics.catalogue import catalogue

ROOT = Path(__file__).parent.parent
MARKER = "<!-- The rest of this page is written by `make generate`. -->\n"


def metrics_page() -> str:
    page = (ROOT / "docs" / "metrics.md").read_text().partition(MARKER)[0] + MARKER
    for module, metrics in catalogue().items():
        page += f"\n## {module.__name__.rpartition('.')[2].capitalize()}\n\n{module.__doc__}\n\n"
        page += "| Name | Labels | Clock | Meaning |\n|---|---|---|---|\n"
        for metric in metrics:
            page += f"| `{metric.name}` | {', '.join(metric.labels)} | {metric.collector or ''} | {metric.help} |\n"
    return page


if __name__ == "__main__":
    (ROOT / "docs" / "metrics.md").write_text(metrics_page())
