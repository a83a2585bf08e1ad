"""For tests that run on the CPU everywhere, and again on a GPU where there is one."""

import numpy as np
import pytest

from roadmesh.decode.choice import cupy_on_gpu
from roadmesh.domain.errors import InputError

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)]


def arrays_on(device):
    """numpy or cupy. The test is skipped where CuPy cannot run."""
    try:
        return np if device == "cpu" else cupy_on_gpu()
    except InputError as error:
        pytest.skip(str(error))
