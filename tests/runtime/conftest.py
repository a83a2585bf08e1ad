import pytest

from roadmesh.runtime.sqlite_log import SqliteLog


@pytest.fixture
def log(tmp_path):
    with SqliteLog(tmp_path) as opened:
        yield opened
