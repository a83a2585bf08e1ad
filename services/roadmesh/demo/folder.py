"""The demo's folder: its footage, its configuration and its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from roadmesh.config import BACKGROUND_DETECTOR, VISION_KEYS, Config
from roadmesh.demo.town import Camera, position
from roadmesh.domain.errors import InputError

_SIGNATURE = "# Written by `roadmesh demo`, which writes it again on every run.\n"
_COMPONENTS = ("kafka", "cassandra", "triton", "server", "console")


@dataclass(frozen=True)
class DemoFolder:
    root: Path

    @property
    def footage(self) -> Path:
        return self.root / "footage"

    @property
    def config_file(self) -> Path:
        return self.root / "roadmesh.yaml"

    @property
    def annotated(self) -> Path:
        return self.root / "annotated.mp4"

    def prepare(self, base: Config, cameras: Sequence[Camera] = (), data: Path | None = None) -> Config:
        """Writes the demo's configuration, with the model settings of `base`, and returns it.

        The components that `base` names are used too, but not written, since they may have passwords.
        """
        self._refuse_others_files()
        self.root.mkdir(parents=True, exist_ok=True)
        values = {
            "data": str(data.absolute()) if data else "data",
            "timezone": "UTC",
            **base.model_dump(include=set(VISION_KEYS), exclude_defaults=True),
            "cameras": {camera.name: entry for camera in cameras if (entry := _entry(camera))},
        }
        text = yaml.safe_dump(values, sort_keys=False, default_flow_style=None)
        self.config_file.write_text(_SIGNATURE + text, encoding="utf-8")
        return Config.load(self.config_file).model_copy(
            update={key: getattr(base, key) for key in _COMPONENTS}
        )

    def _refuse_others_files(self) -> None:
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file, not a folder")
        if self.config_file.is_file() and _SIGNATURE.strip().encode() in self.config_file.read_bytes():
            return
        for path in (self.config_file, self.footage, self.root / "data"):
            if path.exists():
                raise InputError(f"{path} was not made by the demo; choose another folder")


def _entry(camera: Camera) -> dict[str, object]:
    if camera.kind == "street":
        return {"at": list(position(camera.place_m)), "bearing_deg": camera.bearing_deg}
    # The default detector finds no cars from overhead, and a hovering drone is a fixed camera.
    return {"detector": BACKGROUND_DETECTOR} if camera.kind == "drone" else {}
