"""The video that a hold keeps outlives the loss of its site."""

import shutil

import pytest

from roadmesh.backup.manifest import HELD_VIDEO, checked, seal
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.store import open_store
from roadmesh.v1.privacy_pb2 import CreateHoldRequest
from tests.backup.test_backup import _as_ann, back_up, restore  # noqa: F401
from tests.cases.test_cases import opened
from tests.stores import sighting
from tests.video.rig import Site, numbered


@pytest.mark.parametrize("is_shared", [False, True])
def test_held_video_is_restored(tmp_path, is_shared):
    def settings(name):
        return {"storage": {"url": str(tmp_path / name / "shared")}} if is_shared else {}

    with open_store(Config(data=tmp_path / "old/data")) as store:
        old = Site(store, tmp_path / "old", **settings("old"))
        old.see(old.keep(numbered(tmp_path / "gate.mp4")), 21)
        old.privacy.CreateHold(CreateHoldRequest(name="41", plate="AB123"))
        members, [exhibit] = opened(old, hold="41")
        back_up(old.config, tmp_path / "backup")
    shutil.rmtree(tmp_path / "old")

    if is_shared:
        with pytest.raises(InputError, match="held video from shared storage"):
            restore(tmp_path / "backup", Config(data=tmp_path / "new/data"))
    restore(tmp_path / "backup", config := Config(data=tmp_path / "new/data", **settings("new")))

    with open_store(config) as store:
        restored, _ = opened(Site(store, tmp_path / "new", **settings("new")), hold="41")
    clip = exhibit["clips"][0]["file"]
    assert restored[clip] == members[clip]


def test_backup_from_before_video_was_held_is_restored(tmp_path):
    with open_store(old := Config(data=tmp_path / "old")) as store:
        store.put([sighting()])
    back_up(old, folder := tmp_path / "backup")
    seal(folder, checked(folder).model_copy(update={"format": 1}))
    assert not (folder / HELD_VIDEO).exists()

    restore(folder, new := Config(data=tmp_path / "new"))
    with open_store(new) as store:
        assert store.get("a") == sighting()
