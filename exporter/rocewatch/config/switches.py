"""The keys that describe switches."""

from rocewatch.config.types import Section


class SwitchSections(Section):
    pass
