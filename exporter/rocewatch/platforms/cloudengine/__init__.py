"""Huawei CloudEngine switches."""

from rocewatch.platforms.cloudengine.commands import COMMANDS, read_reply, read_saved
from rocewatch.platforms.cloudengine.names import slots
from rocewatch.platforms.cloudengine.terminal import DIALECT
from rocewatch.platforms.switch import SwitchPlatform

PLATFORM = SwitchPlatform(DIALECT, COMMANDS, read_saved, read_reply, slots)
