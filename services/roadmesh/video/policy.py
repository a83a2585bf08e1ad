"""Whose video is kept, and for how long."""

from roadmesh.config import Camera, Config

_DAY_MS = 86_400_000


def concealment(config: Config, camera: str) -> str | None:
    """Why none of its video may be kept or shown: compressed video cannot hide anything."""
    if config.counts_only(camera):
        return f"camera {camera!r} only counts, and raw video would show its plates"
    if config.cameras.get(camera, Camera()).masks:
        return f"camera {camera!r} has masks, and raw video would show what they hide"
    return None


def keep_ms(config: Config, camera: str) -> int:
    """0 for a camera that keeps none."""
    own = config.cameras.get(camera, Camera()).keep_video_days
    return _capped_ms(config, camera, config.video.keep_days if own is None else own)


def upload_ms(config: Config, camera: str) -> int:
    return max(_capped_ms(config, camera, config.video.upload_days), keep_ms(config, camera))


def keeps_any(config: Config) -> bool:
    return bool(config.video.keep_days or any(camera.keep_video_days for camera in config.cameras.values()))


def _capped_ms(config: Config, camera: str, days: float) -> int:
    return 0 if concealment(config, camera) else round(min(days, config.retention_days) * _DAY_MS)
