"""Objects in a folder, and in a real S3 server."""

import random
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from roadmesh.config import Config
from roadmesh.config.storage import Storage
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.storage import Blobs
from tests.storage.rig import outage

KEYS = "access_key: SECRET1, secret_key: SECRET2"


def loaded(folder, section):
    (folder / "site.yaml").write_text(f"storage: {{{section}}}")
    return Config.load(folder / "site.yaml").storage


def faults(storage):
    """The messages of a read, a listing and a deletion, with no key anywhere in their tracebacks."""
    blobs, found = Blobs(storage), set()
    for call in (lambda: blobs.get("a"), lambda: list(blobs.list()), lambda: blobs.delete(["a"])):
        with pytest.raises(UnavailableError) as caught:
            call()
        found.add(str(caught.value))
        for key in filter(None, (storage.access_key, storage.secret_key)):
            assert key.get_secret_value() not in "".join(traceback.format_exception(caught.value))
    return found


def test_objects_are_written_replaced_listed_and_deleted(blobs):
    blobs.put_many({"a/b/1": b"old", "a/2": b"", "ab/3": b"three"})
    blobs.put("a/b/1", b"newer")
    blobs.check()
    assert [blobs.get(name) for name in ("a/b/1", "a/2", "a/absent")] == [b"newer", b"", None]
    assert dict(blobs.list("a")) == {"a/b/1": 5, "a/2": 0}
    blobs.delete(["a/absent", "a/b/1", "a/2"])
    assert list(blobs.list()) == [("ab/3", 5)]
    with pytest.raises(NotFoundError):
        list(blobs.read("a/2"))


def test_large_object_goes_up_and_comes_down_in_parts(blobs, tmp_path):
    (tmp_path / "up").write_bytes(content := random.Random(0).randbytes(20 << 20))
    blobs.put("video/1", tmp_path / "up")
    blobs.download("video/1", tmp_path / "down")
    assert (tmp_path / "down").read_bytes() == content
    assert max(map(len, blobs.read("video/1"))) < len(content) / 2


def test_outage_is_never_taken_for_an_absent_object(storage):
    with outage(storage) as down:
        (message,) = faults(down)
        assert ("connection is refused" if storage.is_bucket else "is it mounted?") in message
        with pytest.raises(UnavailableError):
            Blobs(down).put("a", b"a")


def test_folder_is_private_and_loses_what_a_killed_writer_left(tmp_path):
    blobs = Blobs(Storage(url=str(tmp_path / "shared")))
    blobs.put("a", b"whole")
    (tmp_path / "shared/a#1").write_bytes(b"ha")
    assert list(blobs.list()) == [("a", 5)]
    blobs.delete(["a"])
    assert ([*(tmp_path / "shared").iterdir()], (tmp_path / "shared").stat().st_mode & 0o777) == ([], 0o700)


def test_site_with_no_storage_never_imports_the_library(tmp_path):
    (tmp_path / "toll.csv").write_text("plate,time,lat,lon\nAB123,2026-03-02T10:00Z,51,9\n")
    command = [sys.executable, "-X", "importtime", "-m", "roadmesh", "import", "toll.csv", "--data", "data"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "roadmesh.store.crops" in imports and "obstore" not in imports


def test_settings_are_read_as_people_write_them(tmp_path):
    assert Path(loaded(tmp_path, "url: shared/").url) == tmp_path / "shared"
    section = loaded(tmp_path, f"url: 'S3://site/A/b/ ', endpoint: 'HTTP://127.0.0.1:9/', {KEYS}")
    assert (section.url, section.endpoint) == ("s3://site/A/b", "http://127.0.0.1:9")


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("url: 's3://site'", "a bucket needs access_key"),
        ("url: 's3://site', access_key: SECRET1, secret_key: ''", "a bucket needs secret_key"),
        ("url: 's3://site', access_key: 'SECRET 1', secret_key: b", "access_key has a space"),
        (f"url: site, {KEYS}", "access_key is for a bucket, and url is a folder"),
        (f"url: 's3://SECRET1:SECRET2@site', {KEYS}", "storage.url: should be a folder, or s3://"),
        (f"url: 's3:/site', {KEYS}", "storage.url: should be"),
        (f"url: 's3://site/../other', {KEYS}", "storage.url: should be"),
        ("url: 'https://127.0.0.1/site'", "address belongs in storage.endpoint"),
        (f"url: 's3://site', endpoint: 'http://SECRET1:SECRET2@127.0.0.1', {KEYS}", "with no bucket or key"),
        (f"url: 's3://site', endpoint: '127.0.0.1:9000', {KEYS}", "storage.endpoint: should be https://"),
        ("url: ' '", "storage.url"),
    ],
)
def test_wrong_settings_are_named(section, message, tmp_path):
    with pytest.raises(InputError) as caught:
        loaded(tmp_path, section)
    assert message in str(caught.value) and "SECRET" not in str(caught.value)


@pytest.mark.parametrize("kind", ["bucket"], indirect=True)
class TestServer:
    @pytest.mark.parametrize(
        ("wrong", "cause"),
        [
            ({"access_key": "UNKNOWNKEY"}, "does not know storage.access_key"),
            ({"secret_key": "MISTYPED"}, "refuses storage.secret_key"),
            ({"url": "s3://absent"}, "there is no such bucket"),
        ],
    )
    def test_wrong_keys_and_a_missing_bucket_are_named(self, kind, seaweedfs, wrong, cause):
        (message,) = faults(storage := Storage(**seaweedfs.settings() | wrong))
        assert cause in message and seaweedfs.address in message
        with pytest.raises(UnavailableError):
            Blobs(storage).put("a", b"a")

    def test_private_certificate_needs_its_authority(self, kind, seaweedfs):
        Blobs(Storage(**seaweedfs.settings(secure=True))).check()
        with pytest.raises(UnavailableError, match=r"name its authority in storage\.ca"):
            Blobs(Storage(**seaweedfs.settings(secure=True) | {"ca": None})).get("a")

    def test_settings_outrank_the_environment(self, storage, monkeypatch):
        with outage(storage) as down:
            for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
                monkeypatch.setenv(name, down.endpoint)
            for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BUCKET"):
                monkeypatch.setenv(name, "other")
            Blobs(storage).put("a", b"ours")
            assert Blobs(storage).get("a") == b"ours"
