"""Port state and counters."""

import re
from collections.abc import Iterator

from rocewatch.errors import UnknownLayout
from rocewatch.metrics import link, switch
from rocewatch.metrics.model import Reading
from rocewatch.platforms.cells import BYTES_PER_MEGABIT, header, mac, readings
from rocewatch.platforms.cloudengine.names import INTERFACE, is_physical
from rocewatch.platforms.cloudengine.tables import rows
from rocewatch.platforms.cloudengine.terminal import Output

_STATE = re.compile(r"^(?!Description)(\S{1,64}(?: [\d/:.]{1,24})?) current state *: *(.*)", re.MULTILINE)
_ERRORS_OF = re.compile(rf"^[Ii]nterface ({INTERFACE}) Errors *:()", re.MULTILINE)
_DESCRIPTION = re.compile(r"\nDescription *:.*")
_FIELD = re.compile(r"\b(Discard|Total Error|CRC|Symbols|OutDiscards) *: *([^\s,]+(?:,\d{3})*)")
_TRAFFIC = re.compile(r"\n(Input|Output) *: *(\S+) (bytes|packets), *(\S+) (bytes|packets)")
_SECTION = re.compile(r"\n(Input|Output) *:(?=\n)")
_SPEED = re.compile(r"\nSpeed *: *(\d{1,8})\b(?![.\d]| ?[GM])", re.ASCII)
_FRAME = re.compile(r"The Maximum Frame Length is *(\d+)")
_MAC = re.compile(r"Hardware address is (\S+)")
_IP = re.compile(r"\nInternet Address is (?:\w+, ?)?([\d.]+)/")
_TRAFFIC_METRICS = {
    ("Input", "bytes"): link.PORT_RECEIVED_BYTES,
    ("Input", "packets"): link.PORT_RECEIVED_PACKETS,
    ("Output", "bytes"): link.PORT_SENT_BYTES,
    ("Output", "packets"): link.PORT_SENT_PACKETS,
}
_FIELD_METRICS = {
    ("Input", "Discard"): link.PORT_RECEIVE_DROPS,
    ("Input", "Total Error"): switch.PORT_RECEIVE_ERRORS,
    ("Input", "CRC"): link.PORT_CRC_ERRORS,
    ("Input", "Symbols"): switch.PORT_SYMBOL_ERRORS,
    ("Output", "Discard"): switch.PORT_SEND_DROPS,
    ("Errors", "CRC"): link.PORT_CRC_ERRORS,
    ("Errors", "Symbols"): switch.PORT_SYMBOL_ERRORS,
    ("Errors", "OutDiscards"): switch.PORT_SEND_DROPS,
}
_BRIEF = header("Interface PHY Protocol InUti OutUti inErrors outErrors")
_BRIEF_CEILING = "9999999999"


def parse_interfaces(output: Output) -> Iterator[Reading]:
    for port, state, block in _blocks(output, _STATE):
        block = _DESCRIPTION.sub("", block)
        sections = _SECTION.split(block)
        if sections[1::2] != ["Input", "Output"] or "Discard" not in sections[-1]:
            raise UnknownLayout(f"{port} lacks its Input or Output counters")
        yield from _state(port, state.lower())
        yield from _properties(port, sections[0])
        for direction, *cells in _TRAFFIC.findall(sections[0]):
            for cell, unit in (cells[:2], cells[2:]):
                yield from readings((port,), (_TRAFFIC_METRICS[direction, unit], cell))
        yield from _fields(port, "Input", sections[2])
        yield from _fields(port, "Output", sections[4])


def parse_errors(output: Output) -> Iterator[Reading]:
    for port, _, block in _blocks(output, _ERRORS_OF):
        yield from _fields(port, "Errors", block)


def parse_brief(output: Output) -> Iterator[Reading]:
    for row in rows(output, _BRIEF):
        state, _, _, _, errors, _ = row.exactly(6)
        yield from _state(row.port, state.lower())
        if errors != _BRIEF_CEILING:
            yield from readings((row.port,), (switch.PORT_RECEIVE_ERRORS, errors))


def _blocks(output: Output, title: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Each physical port, the rest of its title, and the text down to the next interface's."""
    parts = title.split("\n".join(output.lines))
    if len(parts) == 1:
        raise UnknownLayout(f"no interface below '{output.lines[0]}'")
    for name, rest, block in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if is_physical(port := name.replace(" ", "")):
            yield port, rest, block


def _state(port: str, state: str) -> Iterator[Reading]:
    if not state.startswith("up") and "down" not in state:
        raise UnknownLayout(f"{port} has the unknown state '{state}'")
    yield Reading(link.PORT_UP, (port,), int(state.startswith("up")))
    yield Reading(link.PORT_ENABLED, (port,), int(not state.startswith(("administratively", "*down"))))
    yield Reading(switch.PORT_ERROR_DOWN, (port,), int(state.startswith("error") or "(ed)" in state))


def _properties(port: str, text: str) -> Iterator[Reading]:
    if speed := _SPEED.search(text):
        yield from readings((port,), (link.PORT_SPEED, speed[1]), unit=BYTES_PER_MEGABIT)
    if frame := _FRAME.search(text):
        yield from readings((port,), (link.PORT_MTU, frame[1]))
    hardware, ip = _MAC.search(text), _IP.search(text)
    if hardware or ip:
        yield link.PORT_INFO.of(1, port=port, mac=mac(hardware[1]) if hardware else "", ip=ip[1] if ip else "")


def _fields(port: str, section: str, text: str) -> Iterator[Reading]:
    for name, cell in _FIELD.findall(text):
        if metric := _FIELD_METRICS.get((section, name)):
            yield from readings((port,), (metric, cell))
