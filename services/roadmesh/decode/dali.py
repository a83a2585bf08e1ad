"""DALI's operators, on a GPU or on the CPU. Needs the gpu extra."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from nvidia.dali import Pipeline, fn, types

from roadmesh.decode.picture import upright
from roadmesh.domain.arrays import Array, DeviceFrame

# FFmpeg's names for the decoders. NVIDIA builds DALI with no software decoder for the others.
_CPU_CODECS = ("vp8", "vp9", "mjpeg")
_GPU_CODECS = ("h264", "hevc", "mpeg4", *_CPU_CODECS)


class Dali:
    """All cameras share it. `xp` is numpy or cupy."""

    def __init__(self, xp: Any) -> None:
        on_gpu = xp is not np
        self.place = "a GPU" if on_gpu else "the CPU"
        self.codecs: Sequence[str] = _GPU_CODECS if on_gpu else _CPU_CODECS
        self._xp = xp
        self._decoding, self._resizing = _Graph(_decoding, xp), _Graph(_resizing, xp)

    def decode(
        self, video: bytes, numbers: Sequence[int], rotation_deg: int, mirrored: bool = False
    ) -> list[DeviceFrame]:
        """Those frames of a file, upright. Raises RuntimeError."""
        frames = self._decoding(video=np.frombuffer(video, np.uint8), numbers=np.array(numbers, np.int32))
        return [DeviceFrame(upright(frame, rotation_deg, mirrored), self._resize) for frame in frames]

    def _resize(self, image: Array, size: tuple[int, int]) -> Array:
        return self._resizing(image=image, shape=np.array(size[::-1], np.float32))


@cache
def shared_dali(xp: Any) -> Dali:
    return Dali(xp)


def _decoding(on_gpu: bool) -> Any:
    video, numbers = fn.external_source(name="video"), fn.external_source(name="numbers")
    rgb = fn.decoders.video(
        video, frames=numbers, pad_mode="none", affine=False, device="mixed" if on_gpu else "cpu"
    )
    return fn.color_space_conversion(rgb, image_type=types.RGB, output_type=types.BGR)


def _resizing(on_gpu: bool) -> Any:
    image = fn.external_source(name="image", layout="HWC", device="gpu" if on_gpu else "cpu")
    return fn.resize(image, size=fn.external_source(name="shape"))


class _Graph:
    """A pipeline serves one call at a time, so there are as many as there have been calls at once."""

    def __init__(self, define: Callable[[bool], Any], xp: Any) -> None:
        self._define, self._xp = define, xp
        self._idle: deque[Pipeline] = deque()

    def __call__(self, **inputs: Array) -> Array:
        try:
            pipeline = self._idle.pop()
        except IndexError:
            pipeline = self._build()
        (batch,) = pipeline.run(**{name: [value] for name, value in inputs.items()})
        self._idle.append(pipeline)  # One that has raised cannot be used again.
        output: Array = self._xp.from_dlpack(batch[0])
        return output

    def _build(self) -> Pipeline:
        on_gpu = self._xp is not np
        # The dynamic executor gives its outputs away. The older one overwrites them in the next run.
        pipeline = Pipeline(1, 1, 0 if on_gpu else None, prefetch_queue_depth=1, exec_dynamic=True)
        with pipeline:
            pipeline.set_outputs(self._define(on_gpu))
        return pipeline
