"""The capacity report for a terminal."""

from rocewatch.capacity.model import Report
from rocewatch.report.capacity_phrases import NOTES, Table, about, headline, tables


def capacity_text(report: Report, switches: int) -> str:
    parts = [_aligned(table) for table in tables(report, switches)]
    return "\n\n".join([f"{headline(report)}\n{about(report)}", *parts, *(["\n".join(NOTES)] if parts else [])])


def _aligned(table: Table) -> str:
    rows = [table.head, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join([table.title, *(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)])
