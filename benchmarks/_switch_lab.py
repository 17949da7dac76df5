"""Any number of 64-port CloudEngine switches behind real SSH, in a process of their own.

Every port carries traffic, and a quarter of them mark and pause. The tables of a poll are made once for all switches.
After SIGUSR1, every tenth switch stops answering commands.
"""

import asyncio
import functools
import os
import re
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path

import yaml

from rocewatch.lab import cloudengine, topology
from rocewatch.lab.fluid import Activity
from rocewatch.lab.scenarios import SCENARIOS
from rocewatch.lab.ssh_server import FakeSwitchServer
from rocewatch.lab.world import Run, World

FABRIC = topology.Fabric(topology.Shape(hosts=14, leaves=2, spines=8))
PORTS = {port.name: port for port in FABRIC.switches["leaf-1"]}
# The lab prints these for a whole switch only, so each port also stands as a switch of one port.
_ONE_PORT = {
    "display interface": "display interface",
    "display dcb pfc interface": "display dcb pfc",
    "display qos ecn statistics interface": "display qos ecn statistics",
    "display qos queue statistics interface": "display qos queue statistics slot 1",
}
# Each switch has its own number at the end of its counters and in its MACs, so that no cache can serve two.
_OWN_DIGITS = re.compile(r"(?<=\d{4})\d{3}\b(?<!\b100000000)|(?<= 0)200(?=-)")
# The ciphers are the factory setting in Huawei's command reference. With one MAC, every client pays the same.
_ALGORITHMS = {"encryption_algs": ["aes256-ctr", "aes128-ctr"], "mac_algs": ["hmac-sha2-256"]}
FABRIC.switches.update({name: [port] for name, port in PORTS.items()})


def name_of(number):
    return f"leaf-{number:03}"


def may_hang(name):
    return name.endswith("0")


@functools.cache
def _world(poll):
    activity = {port: Activity() for port in PORTS.values()}
    for index, each in enumerate(activity.values()):
        each.rates.update(sent_bytes=9e9 + index * 1e7, received_bytes=8e9 + index * 1e7)
        if index % 4 == 0:
            each.rates.update(marked=5e4 + index, pfc_sent=40 + index, pfc_received=20 + index)
            each.depths.extend(range(10 * topology.KB, 400 * topology.KB, 7 * topology.KB))
    now = [0]
    world = World(Run("busy", SCENARIOS["healthy"], FABRIC, [], activity), lambda: now[0])
    now[0] = 86400 + 30 * poll
    return world


@functools.cache
def _table(poll, command):
    start, _, port = command.rpartition(" ")
    if start in _ONE_PORT and port in PORTS:
        text = cloudengine.display(_world(poll), port, _ONE_PORT[start])
    else:
        text = cloudengine.display(_world(poll), "leaf-1", command)
    return _OWN_DIGITS.sub("@@@", text)


class _Switch(FakeSwitchServer):
    def __init__(self, number, polls, hanging):
        super().__init__(name_of(number), None)
        self._digits, self._polls, self._hanging, self._poll = f"{number % 1000:03}", polls, hanging, 0

    async def reply(self, terminal, command, paged):
        if self._hanging.is_set() and may_hang(self.name):
            await asyncio.Future()
        if command == "display version":
            self._poll += 1
            print(self.name, time.monotonic(), file=self._polls, flush=True)
        terminal.write(_table(self._poll, command).replace("@@@", self._digits))


async def _serve(folder, count, settings):
    hanging = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, hanging.set)
    with (folder / "polls").open("w") as polls:
        switches = [_Switch(number, polls, hanging) for number in range(count)]
        for switch in switches:
            await switch.start(**_ALGORITHMS)
        (folder / "known_hosts").write_text("".join(f"{switch.known_hosts_line}\n" for switch in switches))
        (folder / "password").touch(mode=0o600)
        (folder / "password").write_text(switches[0].password)
        config = {
            "fabric": {"data": {"dscp": topology.DATA_DSCP, "priority": topology.DATA_PRIORITY}},
            "credentials": {"monitor": {"username": switches[0].username, "password_file": "password"}},
            "switch_defaults": {"platform": "cloudengine", "credential": "monitor", **settings},
            "switches": [{"name": each.name, "address": "127.0.0.1", "port": each.port} for each in switches],
        }
        (folder / "new").write_text(yaml.safe_dump(config))
        (folder / "new").replace(folder / "rocewatch.yml")
        await asyncio.Future()


class SwitchLab:
    def __init__(self, children, name, count, **settings):
        self._folder = children.folder / name
        self._folder.mkdir()
        self.config = self._folder / "rocewatch.yml"
        self.names = [name_of(number) for number in range(count)]
        command = [sys.executable, "-m", __name__, self._folder, str(count), yaml.safe_dump(settings)]
        self._child = children.start(name, "", command)

    async def wait_until_ready(self):
        while not self.config.exists():
            self._child.check_running()
            await asyncio.sleep(0.1)

    def hang_a_tenth(self):
        os.kill(self._child.process.pid, signal.SIGUSR1)

    def polls(self):
        """When each switch saw its polls begin, by `time.monotonic`."""
        found = defaultdict(list)
        for name, at in re.findall(r"(\S+) (\S+)\n", (self._folder / "polls").read_text()):
            found[name].append(float(at))
        return found


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1]), int(sys.argv[2]), yaml.safe_load(sys.argv[3])))
