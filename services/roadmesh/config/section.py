"""What the sections of the configuration share."""

import os
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    SecretStr,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from roadmesh.domain.errors import InputError

_T = TypeVar("_T")


class Section(BaseModel):
    """Paths are taken from the folder that is the validation's context, if it has one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        """A key with no value has its default."""
        if not isinstance(values, dict | None):
            raise ValueError("should be lines of `key: value`")
        for key in values or {}:
            if key not in cls.model_fields:
                near = get_close_matches(str(key).lower(), cls.model_fields, n=1)
                hint = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key {key!r}; {hint}")
        return {key: value for key, value in (values or {}).items() if value is not None}

    def overridden(self, **options: Any) -> Self:
        """A copy with the command's options that are not None laid over it."""
        given = {name: value for name, value in options.items() if value is not None}
        try:
            checked = self.model_validate(given)
        except ValidationError as error:
            raise InputError(faults(error, lambda key: f"--{key.replace('_', '-')}: ")) from None
        return self.model_copy(update={name: getattr(checked, name) for name in given})


def located(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path(info.context or "", path.expanduser())
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is nobody's home folder") from None


def parsed(parse: Callable[[str], _T], text: str) -> _T:
    """Pydantic adds the key only to a ValueError."""
    try:
        return parse(text)
    except InputError as error:
        raise ValueError(str(error)) from None


def faults(error: ValidationError, place: Callable[[str], str]) -> str:
    lines = []
    for fault in error.errors():
        cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if fault["type"] != "value_error" and isinstance(fault["input"], str | float):
            cause = f"{fault['input']!r} {cause}"
        lines.append(place(".".join(map(str, fault["loc"]))) + cause)
    return "\n".join(lines)


def _existing(path: Path, info: ValidationInfo) -> Path:
    if not (path := located(path, info)).is_file():
        raise ValueError(f"{path} is not a file")
    return path


def _secret(value: Any, info: ValidationInfo) -> Any:
    match value:
        case str() | SecretStr():
            return value
        case {"file": str(name)} if len(value) == 1:
            return _existing(Path(name), info).read_text().strip()
        case {"env": str(name)} if len(value) == 1:
            if name not in os.environ:
                raise ValueError(f"the environment has no variable {name}")
            return os.environ[name]
    raise ValueError("should be text in quotes, {file: PATH} or {env: NAME}")


def _listed(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _address(text: str) -> str:
    host, _, port = text.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16) or "/" in text or "@" in text:
        raise ValueError("should be HOST:PORT")
    return text


File = Annotated[Path, AfterValidator(_existing)]
Secret = Annotated[SecretStr, BeforeValidator(_secret)]
Supplied = Annotated[str, BeforeValidator(_secret)]
"""No secret, but it may come with one, as a generated user's name does."""
Address = Annotated[str, AfterValidator(_address)]
CommaSeparated = BeforeValidator(_listed)
"""Lets a list be written as `a, b` too."""


class Tls(Section):
    """PEM files. A client with no `ca` trusts the system's; a server with one demands client certificates."""

    ca: File | None = None
    certificate: File | None = None
    key: File | None = None

    @model_validator(mode="before")
    @classmethod
    def _switched_on(cls, values: Any) -> Any:
        return {} if str(values).lower() in ("true", "yes", "on") else values

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if (self.certificate is None) != (self.key is None):
            raise ValueError("certificate and key go together")
        return self
