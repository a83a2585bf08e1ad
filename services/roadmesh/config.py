"""The configuration file. It is validated here, once; docs/configuration.md describes it."""

from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import parse_zone

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
BACKGROUND_DETECTOR = "background"
MAX_CONFIG_BYTES = 10_000_000

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "int8", "bf16", "f32"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Camera(_Section):
    at: tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]] | None = None
    bearing_deg: float | None = Field(default=None, ge=0, le=360)
    detector: str | None = None


class Config(_Section):
    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("roadmesh"))
    timezone: str | None = None
    detector: str = DEFAULT_DETECTOR
    device: Device = "auto"
    precision: Precision = "auto"
    sample_fps: float = Field(default=5, ge=0.5, le=60)
    log_retention_days: float = Field(default=7, ge=0)
    cameras: dict[str, Camera] = {}

    @property
    def zone(self) -> tzinfo | None:
        return parse_zone(self.timezone) if self.timezone else None

    def overridden(self, **options: Any) -> Self:
        """A copy with the options that are not None laid over it."""
        given = {name: value for name, value in options.items() if value is not None}
        return self._validated(self.model_dump() | given, "options")

    @classmethod
    def load(cls, path: Path) -> Self:
        """A relative `data` folder is taken from the file's own folder."""
        try:
            if path.stat().st_size > MAX_CONFIG_BYTES:
                raise InputError(f"{path}: a configuration may be at most {MAX_CONFIG_BYTES:,} bytes")
            values = yaml.safe_load(path.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{path}: not valid YAML: {error}") from None
        config = cls._validated(values or {}, str(path))
        return config.overridden(data=path.parent / config.data.expanduser())

    @classmethod
    def _validated(cls, values: Any, source: str) -> Self:
        try:
            config = cls.model_validate(values)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, f['loc'])) or 'top level'}: {f['msg']}" for f in error.errors())
            raise InputError(f"{source}: {'; '.join(faults)}") from None
        if config.timezone:
            parse_zone(config.timezone)
        return config
