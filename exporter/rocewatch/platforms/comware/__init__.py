"""H3C and HPE switches that run Comware."""

from rocewatch.platforms.comware.commands import COMMANDS, read_reply, read_saved
from rocewatch.platforms.comware.names import long_name
from rocewatch.platforms.comware.terminal import DIALECT
from rocewatch.platforms.switch import SwitchPlatform

PLATFORM = SwitchPlatform(DIALECT, COMMANDS, read_saved, read_reply, port_as_typed=long_name)
