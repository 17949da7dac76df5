"""How a switch platform describes itself to the poller and to the SSH session, which know no vendor."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import ClassVar, cast

from rocewatch.metrics.model import Metric, Reading
from rocewatch.platforms import Role, load_platform


@dataclass(frozen=True)
class Dialect:
    """A terminal's quirks. `prompt`, `question` and `new_password` are matched against a whole, unfinished line."""

    prompt: re.Pattern[str]
    pager: re.Pattern[bytes]
    error: re.Pattern[str]
    question: re.Pattern[str]
    decline: str
    password_notice: re.Pattern[str]
    new_password: re.Pattern[str]
    pager_off: str
    settings: tuple[str, ...]
    unpaged_suffix: str
    harmless_command: str
    read_only: re.Pattern[str]


@dataclass(frozen=True)
class PerPort:
    """A form of a command that asks about one `{port}`.

    Its answer holds until one of the port's `follows` or `hints` counters moves; `follows` are drops, and go first.
    With `sweep`, spare budget goes to the ports where nothing has moved.
    """

    text: str
    follows: tuple[Metric, ...] = ()
    hints: tuple[Metric, ...] = ()
    sweep: bool = False


@dataclass(frozen=True, eq=False)
class Command:
    """The one source of a collector's `metrics`. Whatever else its output holds is left to other collectors.

    `text` covers the whole switch, or one `{slot}`. `per_port` serves where there is no such form or it is rejected.
    """

    collector: str
    metrics: tuple[Metric, ...]
    text: str = ""
    per_port: PerPort | None = None
    slow: bool = False


@dataclass(frozen=True)
class SwitchPlatform:
    """`read_reply` is `read_saved` for a reply known to be whole, where no output can mean an empty table."""

    role: ClassVar[Role] = "switch"
    dialect: Dialect
    commands: tuple[Command, ...]
    read_saved: Callable[[str, str], list[Reading]]
    read_reply: Callable[[str, str], list[Reading]]
    slots: Callable[[Collection[str]], list[str]]


def load_switch_platform(name: str) -> SwitchPlatform:
    return cast(SwitchPlatform, load_platform(name))
