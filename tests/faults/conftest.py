from tests.node.conftest import host, start
from tests.rules.conftest import check
from tests.switch.conftest import rig

__all__ = ["check", "host", "rig", "start"]
