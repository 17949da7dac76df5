"""The `thresholds` section."""

from rocewatch.config.types import Section


class Thresholds(Section):
    pass
