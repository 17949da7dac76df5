"""Random stand-ins of the same shape. The choices live in memory alone, so nothing leads back from an archive."""

import random
import re
import string
from collections.abc import Hashable, Sequence
from typing import TypeVar

_Symbol = TypeVar("_Symbol", str, int)
_MEMORY = 64
_HEX = "0123456789abcdef"
_RUN = re.compile(r"(?P<escape>\\u[0-9a-fA-F]{4})|[^\W_]+")
_IDEOGRAPHS = range(0x4E00, 0x9FA6)
_OCTETS = (range(1, 10), range(10, 100), range(100, 255))
_FIRST_OCTETS = (*_OCTETS[:2], [octet for octet in range(100, 224) if octet != 127])


class Scrambler:
    """A symbol's stand-in depends on those before it, so what began alike still does: subnets, and names cut short."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._orders: dict[Hashable, list[int]] = {}
        self._foreign: dict[str, str] = {}

    def words(self, text: str) -> str:
        """Letters stay letters, of the same case, and digits digits. Punctuation is kept."""
        return _RUN.sub(
            lambda run: f"\\u{ord(self._letter(run[0])):04x}" if run["escape"] else self._word(run[0]), text
        )

    def hex(self, digits: str) -> str:
        return "".join(self._other(digit, _HEX, "hex", digits[:at]) for at, digit in enumerate(digits))

    def mac(self, digits: str) -> str:
        """The second digit holds the multicast and local bits, the latter inverted in a GID, and so is kept."""
        rest = self.hex(digits[0] + digits[2:])
        return rest[0] + digits[1] + rest[1:]

    def octets(self, octets: Sequence[int]) -> list[int]:
        """Each keeps its number of digits."""
        result = []
        for at, octet in enumerate(octets):
            peers = next((each for each in (_OCTETS if at else _FIRST_OCTETS) if octet in each), None)
            result.append(self._other(octet, peers, *octets[:at]) if peers else octet)
        return result

    def group(self, group: int, before: Sequence[int]) -> int:
        """16 bits of an IPv6 address. Its number of digits is kept, and so is 0."""
        digits = f"{group:x}"
        alphabets = (_HEX[1:], _HEX, _HEX, _HEX)
        chosen = (self._other(d, alphabets[at], *before, len(digits), digits[:at]) for at, d in enumerate(digits))
        return int("".join(chosen), 16) if group else 0

    def _word(self, word: str) -> str:
        result = ""
        for at, symbol in enumerate(word):
            if symbol.isascii():
                alphabet = string.digits if symbol.isdigit() else string.ascii_lowercase
                other = self._other(symbol.lower(), alphabet, "word", word[max(0, at - _MEMORY) : at].lower())
                result += other.upper() if symbol.isupper() else other
            else:
                result += self._letter(symbol)
        return result

    def _letter(self, symbol: str) -> str:
        if symbol not in self._foreign:
            wide = len(symbol) > 1 or ord(symbol) >= 0x2E80
            self._foreign[symbol] = chr(self._chance.choice(_IDEOGRAPHS if wide else range(0x430, 0x450)))
        return self._foreign[symbol]

    def _other(self, symbol: _Symbol, alphabet: Sequence[_Symbol], *context: Hashable) -> _Symbol:
        """The next in a random cycle: never itself, and never the stand-in of another."""
        key = (len(alphabet), *context)
        if key not in self._orders:
            self._orders[key] = self._chance.sample(range(len(alphabet)), len(alphabet))
        order = self._orders[key]
        return alphabet[order[order.index(alphabet.index(symbol)) - 1]]
