import pytest

from roadmesh.watch.alerts import courier, followers, service
from tests.watch.alerts.rig import Desk


@pytest.fixture
def desk(tmp_path, monkeypatch):
    for module, name in [(service, "_WAIT_S"), (courier, "_WAIT_S"), (followers, "_EVERY_S")]:
        monkeypatch.setattr(module, name, 0.05)
    monkeypatch.setattr(courier, "FIRST_WAIT_S", 0.01)
    with Desk(tmp_path / "data") as desk:
        yield desk
