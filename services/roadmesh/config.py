"""The configuration file. It is validated here, once; docs/configuration.md describes it."""

from collections.abc import Callable
from datetime import tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import platformdirs
import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.times import parse_zone

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
BACKGROUND_DETECTOR = "background"
MAX_CONFIG_BYTES = 10_000_000

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "int8", "bf16", "f32"]
_T = TypeVar("_T")


class _Loader(yaml.SafeLoader):
    """Leaves values as text, for the models to convert: YAML 1.1 reads a bearing of 045 as 37."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    yaml_constructors = {
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML would silently keep the last of two equal keys."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value} is given twice", key.start_mark)
                seen.add(key.value)
        return node


class _Section(BaseModel):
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

    @field_validator("data", "detector", mode="before", check_fields=False)
    @classmethod
    def _plain_text(cls, value: Any) -> Any:
        if isinstance(value, str) and not value.strip():
            raise ValueError("is empty")
        if isinstance(value, str) and min(value) < " ":
            raise ValueError(f"{value!r} has a control character; put backslashes inside 'single' quotes")
        return value

    @field_validator("detector", check_fields=False)
    @classmethod
    def _locate_detector(cls, name: str, info: ValidationInfo) -> str:
        if name == BACKGROUND_DETECTOR:
            return name
        folder = _located(Path(name), info).absolute()
        return str(folder) if name.startswith((".", "~")) or folder.is_dir() else name


class Camera(_Section):
    at: tuple[float, float] | None = None
    bearing_deg: float | None = Field(default=None, ge=0, le=360)
    detector: str | None = None

    @field_validator("at", mode="before")
    @classmethod
    def _position(cls, value: Any) -> tuple[float, float]:
        parts = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(part, str | int | float) for part in parts):
            raise ValueError("should be [LAT, LON]")
        return _parsed(parse_position, ",".join(map(str, parts)))


class Config(_Section):
    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("roadmesh"))
    timezone: str | None = None
    detector: str = DEFAULT_DETECTOR
    device: Device = "auto"
    precision: Precision = "auto"
    sample_fps: float = Field(default=5, ge=0.5, le=60)
    log_retention_days: float = Field(default=7, ge=0)
    cameras: dict[str, Camera] = {}

    @field_validator("data")
    @classmethod
    def _locate_data(cls, path: Path, info: ValidationInfo) -> Path:
        return _located(path, info)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        _parsed(parse_zone, name)
        return name

    @property
    def zone(self) -> tzinfo | None:
        return parse_zone(self.timezone) if self.timezone else None

    def overridden(self, **options: Any) -> Self:
        """A copy with the command's options that are not None laid over it."""
        given = {name: value for name, value in options.items() if value is not None}
        try:
            checked = self.model_validate(given)
        except ValidationError as error:
            raise InputError(_faults(error, lambda key: f"--{key.replace('_', '-')}: ")) from None
        return self.model_copy(update={name: getattr(checked, name) for name in given})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Relative paths are taken from the file's own folder."""
        try:
            with path.open("rb") as file:
                text = file.read(MAX_CONFIG_BYTES + 1)
            if len(text) > MAX_CONFIG_BYTES:
                raise InputError(f"{path}: a configuration may be at most {MAX_CONFIG_BYTES:,} bytes")
            return cls.model_validate(yaml.load(text, _Loader) or {}, context=path.parent)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except ValidationError as error:
            raise InputError(_faults(error, lambda key: f"{path}: {key}: " if key else f"{path}: ")) from None
        except yaml.reader.ReaderError as error:
            raise InputError(f"{path}: not UTF-8 text, at byte {error.position}; save it as UTF-8") from None
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            cause = ", ".join(filter(None, (error.context, error.problem)))
            if "\N{NO-BREAK SPACE}".encode() in text:
                cause += "; replace its no-break spaces with plain ones"
            raise InputError(f"{path}{line}: not valid YAML: {cause}") from None
        except RecursionError:
            raise InputError(f"{path}: nested too deeply") from None


def _located(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path(info.context or "", path.expanduser())
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is nobody's home folder") from None


def _parsed(parse: Callable[[str], _T], text: str) -> _T:
    """Pydantic adds the key only to a ValueError."""
    try:
        return parse(text)
    except InputError as error:
        raise ValueError(str(error)) from None


def _faults(error: ValidationError, place: Callable[[str], str]) -> str:
    lines = []
    for fault in error.errors():
        cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if fault["type"] != "value_error" and isinstance(fault["input"], str | float):
            cause = f"{fault['input']!r} {cause}"
        lines.append(place(".".join(map(str, fault["loc"]))) + cause)
    return "\n".join(lines)
