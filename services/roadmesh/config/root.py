"""The top level of the configuration, and reading it from a file."""

from datetime import tzinfo
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from pydantic import Field, ValidationInfo, field_validator, model_validator

from roadmesh.config.access import Access
from roadmesh.config.cassandra import Cassandra
from roadmesh.config.console import Console
from roadmesh.config.health import Health
from roadmesh.config.ingest import Ingest
from roadmesh.config.kafka import Kafka
from roadmesh.config.loader import load
from roadmesh.config.logs import Logs
from roadmesh.config.masks import Masks
from roadmesh.config.pipelines import Pipelines
from roadmesh.config.plugins import Plugins
from roadmesh.config.presets import EFFORTS, Preset
from roadmesh.config.reid import Reid
from roadmesh.config.rpc import Serve, Server
from roadmesh.config.section import Section, located, parsed
from roadmesh.config.storage import Storage
from roadmesh.config.tasks import Tasks
from roadmesh.config.triton import Triton
from roadmesh.config.video import Video
from roadmesh.config.watch import Watch
from roadmesh.domain.geo import parse_position
from roadmesh.domain.times import parse_zone

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
BACKGROUND_DETECTOR = "background"
MAX_CONFIG_BYTES = 10_000_000
VISION_KEYS = ("detector", "device", "precision", "decoder", "preset", "sample_fps", "tiles", "overhead")
"""Those that decide what is found in video."""

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "int8", "bf16", "f32"]
Overhead = Literal["auto", "always", "never"]


class _Detecting(Section):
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
        folder = located(Path(name), info).absolute()
        return str(folder) if name.startswith((".", "~")) or folder.is_dir() else name


class Camera(_Detecting):
    at: tuple[float, float] | None = None
    bearing_deg: float | None = Field(default=None, ge=0, le=360)
    detector: str | None = None
    tiles: bool | None = None
    overhead: Overhead | None = None
    masks: Masks = ()
    count_only: bool = False
    keep_video_days: float | None = Field(default=None, ge=0)

    @field_validator("at", mode="before")
    @classmethod
    def _position(cls, value: Any) -> tuple[float, float]:
        parts = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(part, str | int | float) for part in parts):
            raise ValueError("should be [LAT, LON]")
        return parsed(parse_position, ",".join(map(str, parts)))


class Config(_Detecting):
    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("roadmesh"))
    timezone: str | None = None
    detector: str = DEFAULT_DETECTOR
    device: Device = "auto"
    precision: Precision = "auto"
    decoder: Literal["pyav", "dali"] = "pyav"
    preset: Preset = "balanced"
    sample_fps: float | None = Field(default=None, ge=0.5, le=60)
    tiles: bool = False
    overhead: Overhead = "auto"
    # Cassandra 4's files, which 5 writes by default, hold no expiry past January 2038.
    retention_days: float = Field(default=90, gt=0, le=1830)
    count_only: bool = False
    log_retention_days: float = Field(default=7, ge=0)
    cameras: dict[str, Camera] = {}
    kafka: Kafka | None = None
    cassandra: Cassandra | None = None
    storage: Storage | None = None
    triton: Triton | None = None
    ingest: Ingest = Ingest()
    serve: Serve = Serve()
    server: Server | None = None
    access: Access = Access()
    console: Console = Console()
    watch: Watch = Watch()
    plugins: Plugins = Plugins()
    pipelines: Pipelines = Pipelines()
    tasks: Tasks = Tasks()
    video: Video = Video()
    reid: Reid = Reid()
    logs: Logs = Logs()
    health: Health = Health()

    @field_validator("data")
    @classmethod
    def _locate_data(cls, path: Path, info: ValidationInfo) -> Path:
        return located(path, info)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        parsed(parse_zone, name)
        return name

    @model_validator(mode="after")
    def _within_retention(self) -> Self:
        """Topics get half, since Kafka keeps checkpoints twice as long, and expires whole segments."""
        capped: dict[str, Any] = {"log_retention_days": min(self.log_retention_days, self.retention_days / 2)}
        if self.kafka:
            hours = min(self.kafka.video_retention_hours, self.retention_days * 12)
            capped["kafka"] = self.kafka.model_copy(update={"video_retention_hours": hours})
        vars(self).update(capped)
        return self

    @model_validator(mode="after")
    def _nothing_concealed_is_kept(self) -> Self:
        for name, camera in self.cameras.items():
            if camera.keep_video_days and (camera.masks or self.counts_only(name)):
                raise ValueError(
                    f"cameras.{name}.keep_video_days: raw video cannot be masked or stripped of plates, "
                    "so a camera with masks or count_only keeps none"
                )
        return self

    def counts_only(self, camera: str | None) -> bool:
        """No plate or picture from this camera is kept."""
        return self.count_only or (camera in self.cameras and self.cameras[camera].count_only)

    def for_camera(self, name: str) -> Self:
        """With the camera's own ways of detecting in place of the general ones."""
        own = self.cameras.get(name, Camera()).model_dump(
            include={"detector", "tiles", "overhead"}, exclude_none=True
        )
        return self.model_copy(update=own)

    @property
    def sampled_fps(self) -> float:
        return self.sample_fps or EFFORTS[self.preset].sample_fps

    @property
    def is_mesh(self) -> bool:
        """Recordings go to services, and not through a pipeline of the command's own."""
        return bool(self.server or self.kafka)

    @property
    def zone(self) -> tzinfo | None:
        return parse_zone(self.timezone) if self.timezone else None

    @classmethod
    def load(cls, path: Path) -> Self:
        """Relative paths are taken from the file's own folder."""
        return load(cls, path, "a configuration", MAX_CONFIG_BYTES)
