import shutil
from pathlib import Path

import pytest

from loadtest import traffic
from tests.plugins.installing import FAULTY, MODULES, on_path, write_package
from tests.tasks.sites import CLIP_S


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return traffic.film(tmp_path_factory.mktemp("clip") / "clip.mp4", traffic.passes(18, "tasks"), CLIP_S, 5)


@pytest.fixture(scope="module", autouse=True)
def _plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    for module in (MODULES / "faulty.py", Path(__file__).parent / "modules" / "gated.py"):
        shutil.copy(module, folder)
    write_package(folder, "faulty", FAULTY | {"gated": "gated:Gated"})
    with on_path(folder):
        yield
