"""Tables whose columns drift: the header decides the layout, and rows split on white space."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rocewatch.errors import CommandError, UnknownLayout
from rocewatch.platforms.cells import QUEUES, header
from rocewatch.platforms.cloudengine.names import INTERFACE
from rocewatch.platforms.cloudengine.terminal import Output

KB = 1024
_NAMED_ROW = re.compile(rf"({INTERFACE})(?:\(\w{{1,8}}\))?\s+(.*)", re.ASCII)
_UNNAMED_ROW = re.compile(r"\*? ?\d|-|N/A")
_TITLE = re.compile(rf"(?:Queue statistics info ?: ?)?interface ({INTERFACE})", re.IGNORECASE)
_HEADER_STARTS = ("interface", "queue", "local interface")
_LEGEND = re.compile(r"(?:\*|\[\]) ?:")


class Row(NamedTuple):
    """`port` is carried down from the row, title or command that last named one; `named` says if this row did."""

    header: str
    port: str
    named: bool
    text: str
    cells: list[str]

    def unreadable(self) -> UnknownLayout:
        return UnknownLayout(f"cannot read the row '{' '.join(self.cells)}' of {self.port}")

    def exactly(self, count: int) -> list[str]:
        if len(self.cells) != count:
            raise self.unreadable()
        return self.cells

    def queue(self, cell: str) -> tuple[str, str]:
        if cell not in QUEUES:
            raise self.unreadable()
        return self.port, cell


def rows(output: Output, *headers: str) -> Iterator[Row]:
    """Whatever stands above the first header is a legend. Below it, a line that is no row is an error."""
    port, current, heading = output.port, "", ""
    for line in output.lines:
        if _UNNAMED_ROW.match(line) and not (found := _NAMED_ROW.match(line) if "GE" in line[:12] else None):
            text = line
        elif title := _TITLE.fullmatch(line):
            port = title[1].replace(" ", "")
            continue
        elif found := _NAMED_ROW.match(line):
            text = found[2]
        else:
            if heading and not (header(heading) in headers and line.lower().startswith(_HEADER_STARTS)):
                heading = f"{heading} {line}"[:400]
            elif line.lower().startswith(_HEADER_STARTS):
                heading = line
            elif current and not _LEGEND.match(line):
                raise UnknownLayout(f"unexpected line '{line}'")
            continue
        if heading:
            current, heading = _known(heading, headers), ""
        if not current:
            raise UnknownLayout(f"no known header above '{line}'")
        port = found[1].replace(" ", "") if found else port
        yield Row(current, require_port(port), bool(found), text, text.split())
    if heading or not current:
        _known(heading or output.lines[0], headers)


def _known(heading: str, headers: Collection[str]) -> str:
    if header(heading) not in headers:
        raise UnknownLayout(f"unknown header '{' '.join(heading.split())}'")
    return header(heading)


def second_line(first: Row, rest: Iterator[Row]) -> Row:
    second = next(rest, None)
    if second is None or second.named or second.port != first.port:
        raise UnknownLayout(f"the record '{' '.join(first.cells)}' of {first.port} lacks its second line")
    return second


def require_port(port: str) -> str:
    if not port:
        raise CommandError("the output names no port: give it in the command, as in `interface 100GE1/0/1`")
    return port
