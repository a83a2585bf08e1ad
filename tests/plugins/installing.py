"""Makes plug-ins visible to this process and to those that it starts, as an installer would."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

MODULES = Path(__file__).parent / "modules"
FAULTY = {
    "count": "faulty:Counter",
    "total": "faulty:Total",
    "confident": "faulty:Confident",
    "bright": "faulty:Bright",
    "raises": "faulty:Raises",
    "hangs": "faulty:Hangs",
    "crashes": "faulty:Crashes",
}


def write_package(folder, package, entries, version="1.0"):
    info = folder / f"{package}-{version}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {package}\nVersion: {version}\nAuthor: The tests\n")
    lines = [f"{name} = {target}" for name, target in entries.items()]
    (info / "entry_points.txt").write_text("\n".join(["[roadmesh.stages]", *lines]))


@contextmanager
def on_path(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield folder


@pytest.fixture(scope="module")
def faulty_plugins(tmp_path_factory):
    """Installs FAULTY, from modules/faulty.py."""
    folder = tmp_path_factory.mktemp("plugins")
    shutil.copy(MODULES / "faulty.py", folder)
    write_package(folder, "faulty", FAULTY)
    with on_path(folder):
        yield folder
