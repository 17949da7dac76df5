"""Can the launcher reach each host, and start the program there?"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from rocewatch.jobs.hostfile import HostEntry
from rocewatch.jobs.preflight.facts import Host, Unreached
from rocewatch.jobs.preflight.result import Result, fault, listed, ok, unseen

_LOGIN_FAILURES = (
    ("Could not resolve hostname", "hostname", "Correct the name in the host file, or add it to DNS or /etc/hosts."),
    ("Host key verification failed", "ssh", "Check the host's key, and enrol it by logging in once by hand."),
    ("Permission denied|Too many authentication", "ssh", "Install your key there with ssh-copy-id, or start an agent."),
    ("", "ssh", "Check that the host is up, and that `ssh HOST true` returns at once and asks nothing."),
)
_PASS_ON = "If your launcher passes {0} on, as `mpirun -x {0}` and MPICH do, give preflight `-x {0}` too."


def unreached(host: Unreached) -> Iterator[Result]:
    if host.remote:
        check, fix = next((c, fix) for sign, c, fix in _LOGIN_FAILURES if re.search(sign, host.message))
        yield fault(check, host.message, fix)
    yield unseen("host", "nothing on the host was checked" + ("" if host.remote else f": {host.message}"))


def slots(entries: Sequence[HostEntry], hosts: Sequence[Host], processes: int) -> Result:
    """Open MPI gives a host without a count one slot a core, or one a line if it is repeated."""
    cores = {host.name: host.system.cores for host in hosts}
    lines: dict[str, list[HostEntry]] = {}
    for entry in entries:
        lines.setdefault(entry.name, []).append(entry)
    counts = {
        name: cores.get(name) if len(own) == 1 and own[0].slots is None else sum(each.slots or 1 for each in own)
        for name, own in lines.items()
    }
    total = sum(count or 1 for count in counts.values())
    said = f"the host file gives {total} slots for {processes} processes"
    if total >= processes:
        return ok("slots", said)
    if unknown := [name for name, count in counts.items() if count is None]:
        return unseen("slots", f"no slots are given for {listed(unknown)}, whose cores were not seen", "Add slots=N.")
    return fault("slots", said, "Add hosts, raise slots=N, or start fewer processes.")


def program(host: Host, name: str) -> Iterator[Result]:
    if host.program == "not-executable":
        yield fault("program", f"{name} is not executable", "Run chmod +x on it.")
    elif host.program != "found":
        fix = "Install it at the same path on every host." + ("" if "/" in name else " " + _PASS_ON.format("PATH"))
        yield fault("program", f"{name} was not found", fix)
    else:
        yield ok("program", f"{name} is executable")
        yield _libraries(host.libraries, name)


def _libraries(lines: list[str], name: str) -> Result:
    """Read `ldd`."""
    text = "\n".join(lines)
    missing = re.findall(r"(?<!\S)(\S+) => not found", text) + re.findall(r"version [`'](\S+)' not found", text)
    missing += re.findall(r"Error loading shared library (\S+):", text)
    if missing:
        fix = "Install them, or extend the search path. " + _PASS_ON.format("LD_LIBRARY_PATH")
        return fault("libraries", f"{name} needs {listed(dict.fromkeys(missing))}, which the loader cannot find", fix)
    if "=>" in text or "statically linked" in text:
        return ok("libraries", f"the loader finds each library that {name} links")
    return unseen("libraries", f"ldd lists no libraries for {name}: {text.strip() or 'ldd is not installed'}")


def daemon(host: Host, path: str) -> Result:
    check, name = "mpi-daemon", PurePath(path).name
    if host.daemon == "on-path":
        return ok(check, f"{name} is on the PATH of an SSH login")
    if host.daemon == "off-path":
        fix = "Start mpirun by its full path or with --prefix, unless it was built to do so by default."
        return unseen(check, f"{path} exists, but is not on the PATH of an SSH login", fix)
    return fault(check, f"Open MPI's {name} is neither on the PATH nor at {path}", "Install the same Open MPI there.")
