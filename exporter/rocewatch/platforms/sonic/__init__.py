"""Switches that run community SONiC, with its Linux shell."""

from rocewatch.platforms.sonic.commands import COMMANDS, DIALECT, read_reply, read_saved
from rocewatch.platforms.switch import SwitchPlatform

PLATFORM = SwitchPlatform(DIALECT, COMMANDS, read_saved, read_reply)
