"""One folder a platform: its commands, and a pure parser for each. A folder's `PLATFORM` is found by its name."""

import importlib
import pkgutil
from typing import Literal, Protocol

from rocewatch.errors import RocewatchError
from rocewatch.metrics.model import Reading
from rocewatch.text import printable

Role = Literal["host", "switch"]


class Platform(Protocol):
    @property
    def role(self) -> Role: ...

    def read_saved(self, command: str, text: str) -> list[Reading]:
        """Every reading in the saved output of `command`, as a person would type it."""


def platform_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


def load_platform(name: str) -> Platform:
    if name not in platform_names():
        raise RocewatchError(f"unknown platform '{printable(name)}'; choose from {', '.join(platform_names())}")
    platform: Platform = importlib.import_module(f"{__name__}.{name}").PLATFORM
    return platform
