"""The configuration file. It is validated here, once; docs/configuration.md describes it."""

from roadmesh.config.presets import Preset
from roadmesh.config.root import (
    BACKGROUND_DETECTOR,
    DEFAULT_DETECTOR,
    MAX_CONFIG_BYTES,
    VISION_KEYS,
    Camera,
    Config,
    Device,
    Overhead,
    Precision,
)

__all__ = [
    "BACKGROUND_DETECTOR",
    "DEFAULT_DETECTOR",
    "MAX_CONFIG_BYTES",
    "VISION_KEYS",
    "Camera",
    "Config",
    "Device",
    "Overhead",
    "Precision",
    "Preset",
]
