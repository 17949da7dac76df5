"""Picks the few lines of a block that are worth reading, without a Python call for each of the rest.

A line's shape is what remains without its decimal and hexadecimal digits. Millions of lines have only hundreds of
shapes, so triggers are looked for once a shape. A log may also repeat a line that does matter millions of times: past
a first allowance, a line is read only if it brings its shape a new host, address, rank, version or status.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count

_DIGITS = b"0123456789abcdef"
_READ_IN_FULL = 5_000
_MOST_SHAPE_BYTES = 16 << 20
_MOST_VALUES = 400_000
_SHAPE_OVERHEAD = 150
_LONGEST_PATTERN = 600
_NUMBER = re.compile(rb"[a-f]*\d[\da-f]*")
_TELLING = re.compile(
    rb"(?<![\w.-])(?P<host>[A-Za-z][\w.-]*(?=:\d+(?::\d+)?(?:\]| \[-?\d+\] ))|[\w.-]+(?=<\d))"
    rb"|(?P<address>\b\d+\.\d+\.\d+\.\d+)"
    rb"|(?:\b[Rr]ank|[Ss]tatus|with error|[Vv]ersion|nNodes|signal|exitcode|PodId|EI)[ =:\[-]{0,3}(?P<value>\d[\d.]*)"
)


class _Shape:
    __slots__ = ("seen", "telling")

    def __init__(self) -> None:
        self.telling: re.Pattern[bytes] | None = None
        self.seen: set[bytes] = set()


class Sieve:
    def __init__(self, triggers: Iterable[bytes]) -> None:
        distinct = set(triggers)
        self._triggers = [one for one in distinct if not any(other in one for other in distinct - {one})]
        self._allowance = _READ_IN_FULL
        self._forget()

    def _forget(self) -> None:
        self._known: set[bytes] = set()
        self._wanted: dict[bytes, _Shape] = {}
        self._bytes = self._values = 0

    def pick(self, block: bytes, lines: Sequence[bytes]) -> Iterator[int]:
        """Indexes into `lines`, which is `block` split at its newlines."""
        if self._bytes > _MOST_SHAPE_BYTES or self._values > _MOST_VALUES:
            self._forget()
        shapes = block.translate(None, _DIGITS).split(b"\n")
        if not self._known.issuperset(shapes):
            self._learn(dict(zip(shapes, lines, strict=True)))
        wanted = list(map(self._wanted.get, shapes))
        for index, line, shape in compress(zip(count(), lines, wanted), wanted):
            assert shape
            if self._allowance:
                self._allowance -= 1
                yield index
                continue
            found = shape.telling and shape.telling.match(line)
            if found and shape.seen.issuperset(found.groups()):
                continue
            if not found:
                shape.telling = _telling_parts(line)
                found = shape.telling.match(line)
            if found:
                shape.seen.update(found.groups())
                self._values += 1
            yield index

    def _learn(self, examples: dict[bytes, bytes]) -> None:
        new = list(examples.keys() - self._known)
        lines = [examples[shape] + b"\n" for shape in new]
        text, ends = b"".join(lines), list(accumulate(map(len, lines)))
        self._known.update(new)
        self._bytes += len(text) + _SHAPE_OVERHEAD * len(new)
        for trigger in self._triggers:
            at = text.find(trigger)
            while at >= 0:
                index = bisect_right(ends, at)
                self._wanted[new[index]] = _Shape()
                at = text.find(trigger, ends[index])


def _telling_parts(example: bytes) -> re.Pattern[bytes]:
    """A pattern for lines like this one, whose groups are the parts that could change a verdict."""
    parts, start = [], 0
    for found in _TELLING.finditer(example, 0, _LONGEST_PATTERN):
        begin, end = found.span(found.lastgroup or 0)
        parts.append(rb"[\da-f]+".join(map(re.escape, _NUMBER.split(example[start:begin]))))
        parts.append(rb"([\w.-]+)" if found.lastgroup == "host" else rb"([\d.]+)")
        start = end
    return re.compile(b"".join(parts))
