"""The time that a log covers."""

import re
from datetime import datetime, timezone, tzinfo

_UNIX = re.compile(r"\[(1\d{9}\.\d{6})\] ")
_DATE = re.compile(r"(?<!\d)(20\d\d-\d\d-\d\d)[ T-](\d\d:\d\d:\d\d)(?:[.,][\d.]+)?(Z|[+-]\d\d:\d\d)?")


class Clock:
    """Times without a zone are kept apart until the user names it."""

    def __init__(self) -> None:
        self._moments: list[float] = []
        self._local: list[datetime] = []

    @property
    def needs_zone(self) -> bool:
        return bool(self._local) and not self._moments

    def note(self, text: str) -> None:
        if found := _UNIX.search(text):
            self._add(float(found[1]))
        elif found := _DATE.search(text):
            try:
                time = datetime.fromisoformat(f"{found[1]}T{found[2]}{(found[3] or '').replace('Z', '+00:00')}")
            except ValueError:
                return
            if time.tzinfo:
                self._add(time.astimezone(timezone.utc).timestamp())
            else:
                self._local = [min([time, *self._local]), max([time, *self._local])]

    def _add(self, moment: float) -> None:
        self._moments = [min([moment, *self._moments]), max([moment, *self._moments])]

    def span(self, zone: tzinfo | None) -> tuple[float, float] | None:
        moments = self._moments + [time.replace(tzinfo=zone).timestamp() for time in self._local if zone]
        return (min(moments), max(moments)) if moments else None
