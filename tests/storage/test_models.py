"""Prepared detectors and Triton's repository, in shared storage."""

import json

import onnx
import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.config.storage import Storage
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.inference import cache
from roadmesh.inference.triton.repository import fill
from roadmesh.storage import Blobs
from stack.scratch import fresh_name

FILES = {"f32.onnx": b"weights", "int8.xml": b"graph", "int8.bin": b"fewer", "manifest.json": b"{}"}


def models(*args):
    return CliRunner().invoke(app, ["models", *map(str, args)], catch_exceptions=False)


@pytest.fixture
def pod(storage, tmp_path, monkeypatch):
    """The empty cache of a machine that cannot prepare a detector, after another has published one."""

    def export(_, folder):
        for name, content in FILES.items():
            (folder / name).write_bytes(content)

    monkeypatch.setattr(cache, "_export", export)
    monkeypatch.setenv("ROADMESH_MODELS", str(tmp_path / "job"))
    cache.publish_detector(DEFAULT_DETECTOR, storage)
    monkeypatch.setattr(cache, "has_export_extra", lambda: False)
    monkeypatch.setenv("ROADMESH_MODELS", str(tmp_path / "pod"))
    return tmp_path / "pod"


def test_machine_with_no_torch_fetches_what_is_published(pod, storage):
    folder = cache.prepared_detector(DEFAULT_DETECTOR, storage).folder
    assert (folder.parent, {path.name: path.read_bytes() for path in folder.iterdir()}) == (pod, FILES)
    with pytest.raises(InputError, match=f"other/model is not in .* or {storage.url}"):
        cache.prepared_detector("other/model", storage)


@pytest.mark.parametrize("size", [len(FILES["f32.onnx"]), None])
def test_damaged_detector_is_not_used(pod, storage, blobs, size):
    name = next(name for name, own in blobs.list() if (own == size if size else name.endswith(".json")))
    blobs.put(name, b"damaged")
    with pytest.raises(UnavailableError, match="is damaged; delete it"):
        cache.prepared_detector(DEFAULT_DETECTOR, storage)
    assert not any(path.is_dir() for path in pod.iterdir())


@pytest.mark.parametrize("kind", ["bucket"], indirect=True)
def test_repository_in_a_bucket_is_the_one_in_a_folder(kind, seaweedfs, tmp_path):
    settings = seaweedfs.settings(fresh_name())
    (tmp_path / "site.yaml").write_text(json.dumps({"detector": "background", "storage": settings}))
    command = ("--repository", f"{settings['url']}/triton", "--config", tmp_path / "site.yaml")
    assert models(*command).exit_code == 0
    list(fill(tmp_path / "local", []))

    blobs = Blobs(Storage(**settings))
    local = {f"triton/{path.relative_to(tmp_path / 'local')}": path for path in tmp_path.glob("local/**/*.*")}
    assert sorted(dict(blobs.list())) == sorted(local) and len(local) >= 4
    for name, path in local.items():
        assert blobs.get(name) == path.read_bytes()
    assert onnx.load_from_string(blobs.get(next(name for name in local if name.endswith(".onnx")))).graph.node

    blobs.put("triton/text_finder/config.pbtxt", b"somebody's")
    with pytest.raises(InputError, match="would be lost"):
        models(*command)
    with pytest.raises(InputError, match="endpoint and keys from `storage`"):
        models(*command[:2])
    blobs.delete(local)
