"""Keep a wrong password from locking an account, however many switches share it.

Three wrong passwords in five minutes lock an account, and one account on an AAA server may stand behind every switch.
So a user name has two tries in that time. A try is booked before the password is sent, and given back on success.
"""

import asyncio
import contextlib
import fcntl
import hashlib
import json
import logging
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rocewatch.transport.ssh.login import Endpoint, LoginError, Secret

log = logging.getLogger(__name__)

WAIT = 330.0
_TRIES = 2
_LONGEST_ANSWER = 60.0
_LONGEST_BACKOFF = 12


class _Try(NamedTuple):
    username: str
    at: float
    refused: bool


class Ledger:
    """Recent tries, in a file that other runs with the same configuration share. It holds nothing of a password."""

    def __init__(self, config_path: Path | None) -> None:
        self._config_path = config_path
        self._tries: dict[str, _Try] = {}

    @contextlib.contextmanager
    def edit(self) -> Iterator[dict[str, _Try]]:
        with contextlib.ExitStack() as stack:
            descriptor = None
            with self._or_memory():
                if self._config_path:
                    descriptor = self._open(self._config_path)
                    stack.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                    with contextlib.suppress(ValueError, TypeError, AttributeError):
                        saved = json.loads(os.read(descriptor, 2**20)).items()
                        self._tries = {key: _Try(user, float(at), refused) for key, (user, at, refused) in saved}
            self._tries = {key: each for key, each in self._tries.items() if abs(time.time() - each.at) < WAIT}
            yield self._tries
            with self._or_memory():
                if descriptor is not None and self._config_path:
                    os.ftruncate(descriptor, os.pwrite(descriptor, json.dumps(self._tries).encode(), 0))

    @contextlib.contextmanager
    def _or_memory(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            self._config_path = None
            log.warning("refused logins will be forgotten at exit (%s); set XDG_STATE_HOME to a writable folder", error)

    @staticmethod
    def _open(config_path: Path) -> int:
        folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "rocewatch"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Not resolved: a mounted configuration is a link whose target changes with each update.
        name = hashlib.sha256(os.fsencode(config_path.absolute())).hexdigest()[:16]
        return os.open(folder / f"logins-{name}.json", os.O_RDWR | os.O_CREAT, 0o600)


class Guard:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._queues: dict[str, asyncio.Lock] = {}
        self._refusals: dict[tuple[str, str, Secret], tuple[int, float]] = {}
        self._accepted: set[tuple[str, Secret]] = set()

    def check(self, endpoint: Endpoint, secret: Secret) -> None:
        """Raise if a login must not be tried yet. Each further refusal waits longer, so that others get their turn."""
        count, at = self._refusals.get(_identity(endpoint, secret), (0, 0))
        left = at + WAIT * min(count, _LONGEST_BACKOFF) - time.monotonic()
        if count and left > 0:
            raise LoginError("refused", f"{endpoint} refused the login; the next try is in {left:.0f} s")
        if secret.password:
            with self._ledger.edit() as tries:
                self._has_room(tries, endpoint, secret)

    async def book(self, endpoint: Endpoint, secret: Secret) -> str:
        """Wait for the right to send the password."""
        username = endpoint.credential.username
        async with self._queues.setdefault(username, asyncio.Lock()):
            while True:
                with self._ledger.edit() as tries:
                    if self._has_room(tries, endpoint, secret):
                        booking = uuid.uuid4().hex
                        tries[booking] = _Try(username, time.time(), False)
                        return booking
                await asyncio.sleep(0.02)

    def settle(self, endpoint: Endpoint, secret: Secret, booking: str, accepted: bool | None) -> None:
        """`accepted` is None if no answer came. That counts as a refusal, unless the password has just worked."""
        account, identity = (endpoint.credential.username, secret), _identity(endpoint, secret)
        refused = accepted is False or (accepted is None and bool(booking) and account not in self._accepted)
        if booking:
            with self._ledger.edit() as tries:
                tries.pop(booking, None)
                if refused:
                    tries[booking] = _Try(account[0], time.time(), True)
        if booking and not accepted:
            self._accepted.discard(account)
        if refused:
            self._refusals[identity] = self._refusals.get(identity, (0, 0))[0] + 1, time.monotonic()
        elif accepted:
            self._accepted.add(account)
            self._refusals.pop(identity, None)

    def _has_room(self, tries: dict[str, _Try], endpoint: Endpoint, secret: Secret) -> bool:
        """A switch that has refused this password before leaves the last try to those that have not."""
        username, now = endpoint.credential.username, time.time()
        allowed = _TRIES - (_identity(endpoint, secret) in self._refusals)
        mine = [each for each in tries.values() if each.username == username]
        lost = sorted(each.at for each in mine if each.refused or now - each.at > _LONGEST_ANSWER)
        if len(lost) >= allowed:
            left = lost[-allowed] + WAIT - now
            raise LoginError(
                "held", f"not tried: logins as {username} were refused, and more could lock it; wait {left:.0f} s"
            )
        return len(mine) < allowed


def _identity(endpoint: Endpoint, secret: Secret) -> tuple[str, str, Secret]:
    return f"{endpoint.jump} {endpoint}", endpoint.credential.username, secret
