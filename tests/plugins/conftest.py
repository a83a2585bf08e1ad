import shutil

import pytest

from tests.plugins.installing import MODULES, on_path, write_package


@pytest.fixture(scope="module")
def assorted_plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assorted")
    shutil.copy(MODULES / "assorted.py", folder)
    write_package(
        folder, "assorted", {name.lower(): f"assorted:{name}" for name in ("Unruly", "Lost", "Echo", "Both")}
    )
    with on_path(folder):
        yield folder
