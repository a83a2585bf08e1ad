"""Whether this machine has the GPU, and the libraries, that the configuration asks for."""

import ctypes
from collections.abc import Iterator

from roadmesh.config import Config
from roadmesh.decode.choice import decode_stage
from roadmesh.doctor.checks import Check, Finding, failure, ok, warning
from roadmesh.doctor.models import detectors
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.inference.models import uses_cuda

_IMPORTS_S = 30  # torch, CuPy and DALI, from a cold disk.
_DRIVER = "Install NVIDIA's driver, and give a container the GPU (`nvidia-smi` must list it)."


def check(config: Config) -> Check:
    return Check("gpu", lambda: _examine(config), _DRIVER, extra_s=_IMPORTS_S)


def gpu_count() -> int:
    """From the driver itself, which takes a moment where torch takes seconds."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    return 0 if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)) else count.value


def _examine(config: Config) -> Iterator[Finding]:
    count = 0 if config.device == "cpu" else gpu_count()
    if detectors(config) and not config.triton:
        yield _detector(config, count)
    if config.decoder == "dali":
        yield _dali(config, count)
    elif config.triton or not detectors(config):
        yield ok("device", "this process needs no GPU")


def _detector(config: Config, count: int) -> Finding:
    if not count and config.device == "cuda":
        found = "device is cuda, and there is no GPU here"
        return failure("device", found, f"{_DRIVER} Or set `device: cpu`.")
    if not count:
        return ok("device", "the detector runs on the CPU")
    try:
        if uses_cuda(config):
            return ok("device", f"the detector runs on the first of {counted(count, 'GPU')}")
    except InputError as error:
        return failure(
            "device", str(error), "Install torch built for this driver's CUDA, or set `device: cpu`."
        )
    mend = "Install roadmesh[export] with torch built for CUDA, and leave `precision` unset."
    return warning("device", "there is a GPU, yet the detector runs on the CPU", mend)


def _dali(config: Config, count: int) -> Finding:
    if not count and config.device == "cuda":
        found = "decoder is dali and device is cuda, and there is no GPU here"
        return failure("decoder", found, f"{_DRIVER} Or set `decoder: pyav`.")
    try:
        decode_stage(config)
    except InputError as error:
        return failure("decoder", str(error), "Install roadmesh[export,gpu], or set `decoder: pyav`.")
    if not count:
        found = "DALI has no GPU, so it decodes on the CPU, where it gains nothing"
        return warning("decoder", found, f"{_DRIVER} Or set `decoder: pyav`.")
    return ok("decoder", "DALI decodes on the GPU")
