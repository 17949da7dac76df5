"""The `node` section."""

from rocewatch.config.types import Duration, Section


class NodeConfig(Section):
    name: str | None = None
    interval: Duration = 10
