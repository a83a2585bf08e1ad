import shutil
import subprocess

import pytest

from tests.disk.rig import PLATES, SmallDisk
from tests.scenes import BLUE, film, passing

_MOUNT = 'mount -t tmpfs -o size=48m tmpfs "$0" && echo mounted && exec cat'


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "disk").mkdir()
    if not shutil.which("unshare"):
        pytest.skip("a small file system needs unshare")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "-Urm", "sh", "-c", _MOUNT, tmp_path / "disk"], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"no tmpfs can be mounted here: {holder.stderr.read().decode()}")
        yield SmallDisk(tmp_path, holder.pid)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    cars = [passing(PLATES[0], 1), passing(PLATES[1], 4.5, paint=BLUE)]
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", cars, 8)
