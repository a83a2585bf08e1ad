"""The decode stage that a configuration asks for."""

import shutil
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from roadmesh.config import Config
from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.errors import InputError

_INSTALL = "which roadmesh[export,gpu] installs"


def decode_stage(config: Config) -> DecodeStage:
    """For one stream. PyAV's frames stay on the host, whatever runs the detector."""
    if config.decoder == "pyav":
        return DecodeStage(config.sampled_fps, keen=config.tiles)
    try:
        from roadmesh.decode.dali import shared_dali
    except ImportError as error:
        raise InputError(f"decoder: dali needs DALI, {_INSTALL} ({error})") from None
    # Where there is a driver, a GPU that then cannot be used is an error too.
    on_gpu = config.device == "cuda" or (config.device == "auto" and shutil.which("nvidia-smi"))
    xp = cupy_on_gpu() if on_gpu else np
    return DecodeStage(config.sampled_fps, xp, shared_dali(xp), config.tiles)


@cache
def cupy_on_gpu() -> Any:
    if not find_spec("cupy"):
        raise InputError(f"decoding on a GPU needs CuPy, {_INSTALL}")
    import cupy

    try:
        cupy.arange(2).sum().get()
    except Exception as error:  # The driver, the runtime and the compiler each have their own kinds.
        raise InputError(f"CuPy can use no CUDA GPU on this machine ({error}); try --device cpu") from None
    return cupy
