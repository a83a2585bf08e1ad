"""The `serve` section, for this process's own gRPC server, and `server`, for a remote mesh."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from roadmesh.config.access import RoleName
from roadmesh.config.section import Address, Secret, Section, Tls

MIN_KEY_CHARS, MAX_KEY_CHARS = 16, 512


def _fits_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value()
    if not 0 < len(text) <= MAX_KEY_CHARS or not all("!" <= c <= "~" for c in text):
        raise ValueError(f"an API key is 1 to {MAX_KEY_CHARS} ASCII letters, digits and signs, with no space")
    return key


def _hard_to_guess(key: SecretStr) -> SecretStr:
    if len(key) < MIN_KEY_CHARS:
        raise ValueError(f"an API key needs {MIN_KEY_CHARS} characters; make one with `openssl rand -hex 24`")
    return key


ApiKey = Annotated[Secret, AfterValidator(_fits_a_header)]


class Serve(Section):
    listen: Address = "127.0.0.1:50051"
    metrics: Address | None = None
    probes: Address | None = None
    api_keys: dict[str, Annotated[ApiKey, AfterValidator(_hard_to_guess)]] = {}
    key_roles: dict[str, RoleName] = {}
    certificate_roles: dict[str, RoleName] = {}
    tls: Tls | None = None
    allow_unauthenticated: bool = False
    allow_remote_metrics: bool = False
    drain_s: float = Field(default=10, ge=0, le=3600)

    @field_validator("api_keys", mode="before")
    @classmethod
    def _named(cls, keys: Any) -> Any:
        # Pydantic's own message would quote the key, and `{env: NAME}` here would make NAME itself a key.
        if not isinstance(keys, dict) or keys.keys() & {"env", "file"}:
            raise ValueError("should be lines of `NAME: KEY`, such as `console: {env: CONSOLE_KEY}`")
        return keys

    @field_validator("tls")
    @classmethod
    def _has_certificate(cls, tls: Tls) -> Tls:
        if tls.certificate is None:
            raise ValueError("a server needs a certificate and a key")
        return tls

    @model_validator(mode="after")
    def _roles_have_holders(self) -> Self:
        # A misspelt name would leave the key an admin's.
        if unknown := self.key_roles.keys() - self.api_keys.keys():
            raise ValueError(f"key_roles names {min(unknown)!r}, which is not in api_keys")
        if self.certificate_roles and not (self.tls and self.tls.ca):
            raise ValueError("certificate_roles needs tls.ca")
        return self


class Server(Section):
    address: Address
    api_key: ApiKey | None = None
    tls: Tls | None = None
    timeout_s: float = Field(default=600, gt=0, le=10**7)
