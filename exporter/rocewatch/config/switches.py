"""The keys that describe switches: `credentials`, `switch_defaults` and `switches`."""

import ipaddress
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

from rocewatch.config.types import Duration, FilePath, Misplaced, Section
from rocewatch.platforms import load_platform, platform_names
from rocewatch.text import printable


def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text.removeprefix("[").removesuffix("]")))
    except ValueError:
        if not re.fullmatch(r"(?:\w[\w-]{0,62}\.)*\w[\w-]{0,62}\.?", text, re.ASCII) or len(text) > 254:
            raise ValueError("expected a host name or an IP address, with no port") from None
        return text.lower()


def _name(text: str) -> str:
    if not text or text != text.strip() or not text.isprintable():
        raise ValueError("expected printable text with no space at either end")
    return text


def _switch_platform(name: str) -> str:
    if name not in platform_names() or load_platform(name).role != "switch":
        known = (each for each in platform_names() if load_platform(each).role == "switch")
        raise ValueError(f"expected one of: {', '.join(known)}")
    return name


Address = Annotated[str, AfterValidator(_address)]
Name = Annotated[str, AfterValidator(_name)]
TcpPort = Annotated[int, Field(ge=1, le=65535)]


class Credential(Section):
    """Says where a secret is. It is read at each login, so commands that log in nowhere do not need it."""

    username: Name
    password_env: Name | None = None
    password_file: FilePath | None = None
    key_file: FilePath | None = None
    passphrase_env: Name | None = None

    @model_validator(mode="after")
    def _one_secret(self) -> "Credential":
        if [self.password_env, self.password_file, self.key_file].count(None) != 2:
            raise ValueError("needs exactly one of password_env, password_file and key_file")
        if self.passphrase_env and not self.key_file:
            raise Misplaced("goes only with key_file", "passphrase_env")
        return self


class JumpHost(Section):
    address: Address
    port: TcpPort = 22
    credential: Name


class SwitchDefaults(Section):
    port: TcpPort = 22
    platform: Annotated[str, AfterValidator(_switch_platform)] = ""
    credential: Name = ""
    known_hosts: FilePath = Field(default=Path("known_hosts"), validate_default=True)
    interval: Duration = 30
    slow_interval: Duration = 300
    timeout: Duration = 20
    port_budget: int = Field(default=24, ge=0)
    jump_host: JumpHost | None = None
    legacy_algorithms: bool = False


class Switch(SwitchDefaults):
    name: Name
    address: Address


class SwitchSections(Section):
    credentials: dict[str, Credential] = Field(default_factory=dict)
    switch_defaults: SwitchDefaults = SwitchDefaults()
    switches: tuple[Switch, ...] = ()

    @cached_property
    def inventory(self) -> tuple[Switch, ...]:
        """`switches`, with `switch_defaults` filled in."""
        defaults = {key: getattr(self.switch_defaults, key) for key in self.switch_defaults.model_fields_set}
        return tuple(
            switch.model_copy(update={key: defaults[key] for key in defaults.keys() - switch.model_fields_set})
            for switch in self.switches
        )

    @model_validator(mode="after")
    def _consistent(self) -> "SwitchSections":
        self._check_credentials(self.switch_defaults, "switch_defaults")
        names: dict[str, int] = {}
        for index, switch in enumerate(self.inventory):
            for key in ("platform", "credential"):
                if not getattr(switch, key):
                    raise Misplaced("is required, here or in switch_defaults", "switches", index, key)
            self._check_credentials(switch, "switches", index)
            if (first := names.setdefault(switch.name, index)) != index:
                raise Misplaced(f"'{switch.name}' is also the name of switches[{first}]", "switches", index, "name")
        return self

    def _check_credentials(self, switch: SwitchDefaults, *at: str | int) -> None:
        for user, within in ((switch, ()), (switch.jump_host, ("jump_host",))):
            if user and user.credential and user.credential not in self.credentials:
                known = printable(", ".join(self.credentials)) or "none"
                raise Misplaced(f"names no entry of credentials, which has: {known}", *at, *within, "credential")
