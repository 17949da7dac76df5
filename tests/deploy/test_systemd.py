import re
import shlex
import sys

import pytest

from tests.deploy.tools import DEPLOY, parse_command_line, run

PROGRAM = "/opt/rocewatch/bin/rocewatch"
WORST_EXPOSURE = {"node": 40, "switch": 20, "analyzer": 20}
every_unit = pytest.mark.parametrize("daemon", WORST_EXPOSURE)


def unit(daemon):
    return DEPLOY / "systemd" / f"rocewatch-{daemon}.service"


def complaints(text, folder):
    """systemd only warns of an unknown key, so any word about the unit counts."""
    copy = folder / "checked.service"
    copy.write_text(text.replace(PROGRAM, sys.executable))
    done = run("systemd-analyze", "verify", "--recursive-errors=no", copy, check=False)
    return done.stderr if done.returncode or copy.name in done.stderr else ""


@every_unit
def test_systemd_accepts_the_unit(daemon, tmp_path):
    assert complaints(unit(daemon).read_text(), tmp_path) == ""


def test_a_misspelt_setting_is_caught(tmp_path):
    assert "ProtectSistem" in complaints(unit("switch").read_text().replace("ProtectSystem", "ProtectSistem"), tmp_path)


@every_unit
def test_the_unit_is_confined(daemon):
    run("systemd-analyze", "security", "--offline=yes", f"--threshold={WORST_EXPOSURE[daemon]}", unit(daemon))


@every_unit
def test_the_command_line_is_valid(daemon):
    program, *arguments, extra = shlex.split(re.search(r"^ExecStart=(.*)", unit(daemon).read_text(), re.M)[1])
    assert (program, arguments[0], extra) == (PROGRAM, daemon, "$ARGS")
    parse_command_line(arguments)


def test_the_node_exporter_stays_in_the_hosts_mount_namespace():
    settings = r"^(Protect\w+|Private\w+|\w+Paths|DynamicUser|ProcSubset|Root\w+|Mount\w+|TemporaryFileSystem)="
    assert re.findall(settings, unit("switch").read_text(), re.M)
    assert re.findall(settings, unit("node").read_text(), re.M) == []
