"""The file that `--web.config.file` names, in the format of Prometheus's exporter-toolkit."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rocewatch.config.types import FilePath, Misplaced, Section, parse_duration

_HEADERS = {
    "Content-Security-Policy": (),
    "Strict-Transport-Security": (),
    "X-Content-Type-Options": ("nosniff",),
    "X-Frame-Options": ("deny", "sameorigin"),
    "X-XSS-Protection": (),
}

Version = Literal["TLS10", "TLS11", "TLS12", "TLS13"]
Curve = Literal["CurveP256", "X25519", "CurveP384", "CurveP521"]


def _bcrypt_hash(text: str) -> str:
    if not re.fullmatch(r"\$2[aby]\$(0[4-9]|[12]\d|3[01])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}", text):
        raise ValueError("expected a whole bcrypt hash, as `htpasswd -nBC 10 USER` prints after the colon")
    return text


def _user(name: str) -> str:
    if ":" in name:
        raise ValueError("a user name cannot hold a colon")
    return name


def _client_auth(name: str) -> str:
    if name in ("RequireAnyClientCert", "RequireClientCert"):
        raise ValueError("cannot be honoured: Python takes no unverified certificate. Use RequireAndVerifyClientCert")
    known = ("NoClientCert", "RequestClientCert", "VerifyClientCertIfGiven", "RequireAndVerifyClientCert")
    if name not in known:
        raise ValueError(f"expected one of: {', '.join(known)}")
    return name


class TlsConfig(Section):
    cert: str | None = None
    cert_file: FilePath | None = None
    key: str | None = Field(default=None, repr=False)
    key_file: FilePath | None = None
    client_ca: str | None = None
    client_ca_file: FilePath | None = None
    client_auth_type: Annotated[str, AfterValidator(_client_auth)] = "NoClientCert"
    client_allowed_sans: tuple[str, ...] | None = Field(default=None, min_length=1)
    min_version: Version = "TLS12"
    max_version: Version = "TLS13"
    cipher_suites: tuple[str, ...] = ()
    prefer_server_cipher_suites: bool = True
    curve_preferences: tuple[Curve, ...] = ()

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.cert_file, self.key_file, self.client_ca_file) if file]

    @model_validator(mode="before")
    @classmethod
    def _empty_is_default(cls, given: Any) -> Any:
        return {key: None if value == "" else value for key, value in given.items()} if type(given) is dict else given

    @model_validator(mode="after")
    def _consistent(self) -> "TlsConfig":
        if not self.model_fields_set:
            return self
        for key in ("cert", "key", "client_ca"):
            given = [each for each in (key, f"{key}_file") if getattr(self, each)]
            if len(given) == 2:
                raise Misplaced(f"cannot go with {key}_file", key)
            if not given and key != "client_ca":
                raise ValueError(f"needs {key}_file or {key}")
        has_ca, verifies = bool(self.client_ca or self.client_ca_file), "Verify" in self.client_auth_type
        if has_ca and not verifies:
            raise Misplaced("must be RequireAndVerifyClientCert, or the client CA checks nobody", "client_auth_type")
        if verifies and not has_ca:
            raise Misplaced("needs client_ca_file or client_ca", "client_auth_type")
        if self.client_allowed_sans and self.client_auth_type != "RequireAndVerifyClientCert":
            raise Misplaced("needs client_auth_type: RequireAndVerifyClientCert", "client_allowed_sans")
        if self.max_version < max(self.min_version, "TLS12"):
            raise Misplaced("cannot be below min_version, or below TLS12", "max_version")
        return self


class HttpConfig(Section):
    http2: bool = False
    headers: dict[str, str | None] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _known_headers(self) -> "HttpConfig":
        for name, value in self.headers.items():
            if name not in _HEADERS:
                raise Misplaced(f"expected one of: {', '.join(_HEADERS)}", "headers", name)
            if value and not value.strip().isprintable():
                raise Misplaced("expected one line of printable text", "headers", name)
            if value and _HEADERS[name] and value.lower() not in _HEADERS[name]:
                raise Misplaced(f"expected {' or '.join(_HEADERS[name])}", "headers", name)
        return self


class RateLimit(Section):
    interval: Annotated[float, BeforeValidator(parse_duration)] = 0
    burst: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _lets_some_in(self) -> "RateLimit":
        if self.interval and not self.burst:
            raise Misplaced("must be 1 or more, or every request is refused", "burst")
        return self


class WebConfig(Section):
    tls_server_config: TlsConfig = TlsConfig()
    http_server_config: HttpConfig = HttpConfig()
    basic_auth_users: dict[Annotated[str, AfterValidator(_user)], Annotated[str, AfterValidator(_bcrypt_hash)]] = Field(
        default_factory=dict, repr=False
    )
    rate_limit: RateLimit = RateLimit()

    @property
    def protections(self) -> set[str]:
        tls = self.tls_server_config
        in_force = {
            "TLS": tls.cert or tls.cert_file,
            "client certificates": tls.client_auth_type == "RequireAndVerifyClientCert",
            "client_allowed_sans": tls.client_allowed_sans,
            "basic_auth_users": self.basic_auth_users,
        }
        return {name for name, on in in_force.items() if on}
