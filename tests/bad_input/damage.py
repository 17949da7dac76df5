"""Seeded damage to a good sample."""

import re

_TOKEN = re.compile(rb"\d+|[A-Za-z_]+|\s+|.", re.DOTALL)
_JSON_VALUE = re.compile(rb'"[^"\n]*"|[\d.]+|\[[^][]*\]|\{[^{}]*\}')
_NUMBERS = ("0", "-1", "9" * 25, "9" * 400, "9" * 5000, "1e999", "1e-320", "NaN", "inf", "²", "٣", "1.2.3", ".", "0x")
_OTHER_TEXT = ("", "\n", "\r", "\0", "\x1b[", "\u2028", "\ufeff", "İ", "N/A", "--", " " * 80, *"\"'\\{}[]():,=*&%#|/ ")
_VALUES = ("null", "true", "[]", "{}", '""', '"\\ud800"', '"\\u0000"', '"\\UFFFFFFFF"', "[[1]]", '{"a": 1}', "[" * 1100)
_PIECES = [text.encode() for text in (*_NUMBERS, *_OTHER_TEXT)] + [b"\xff"]


def damaged(raw, chance):
    for _ in range(chance.randint(1, 3)):
        raw = chance.choice((_token, _token, _number, _number, _value, _lines, _cut, _byte))(raw, chance)
    return raw


def _replaced(pattern, raw, chance, choices):
    spans = [found.span() for found in re.finditer(pattern, raw)]
    start, end = chance.choice(spans or [(0, 0)])
    return raw[:start] + chance.choice(choices) + raw[end:]


def _token(raw, chance):
    return _replaced(_TOKEN, raw, chance, _PIECES)


def _number(raw, chance):
    return _replaced(rb"\d+", raw, chance, [text.encode() for text in _NUMBERS])


def _value(raw, chance):
    return _replaced(_JSON_VALUE, raw, chance, [text.encode() for text in (*_VALUES, *_NUMBERS)])


def _lines(raw, chance):
    """One line is dropped, doubled or moved."""
    lines = raw.split(b"\n")
    line = lines.pop(chance.randrange(len(lines)))
    for _ in range(chance.randint(0, 2)):
        lines.insert(chance.randint(0, len(lines)), line)
    return b"\n".join(lines)


def _cut(raw, chance):
    at = chance.randint(0, len(raw))
    return chance.choice((raw[:at], raw[at:]))


def _byte(raw, chance):
    at = chance.randint(0, len(raw))
    return raw[:at] + chance.randbytes(1) + raw[at + 1 :]
