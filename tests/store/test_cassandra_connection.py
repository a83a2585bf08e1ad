import logging
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count as numbers

import pytest
from pydantic import SecretStr, ValidationError

from roadmesh.config import Config
from roadmesh.config.cassandra import Cassandra
from roadmesh.config.section import Tls
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.query.queries import sightings, trajectory
from roadmesh.store import open_store
from roadmesh.store.search import Search
from stack import certificates
from tests.doctor.rig import examined
from tests.stores import HOUR_MS, STORE_FIXTURES, sighting

pytest_plugins = STORE_FIXTURES


def opened(section, **settings):
    return open_store(Config(cassandra=section.model_copy(update=settings)), create=False)


def refusal(section, **settings):
    with opened(section, **settings) as store, pytest.raises(UnavailableError) as caught:
        store.check()
    assert str(caught.value).startswith(f"Cassandra at {section.servers[0]}/{section.keyspace}")
    return "".join(traceback.format_exception(caught.value))


def eventually(condition):
    deadline = time.monotonic() + 180
    while True:
        with suppress(UnavailableError):
            if condition():
                return
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_embedded_store_does_not_import_the_driver(tmp_path):
    code = f"""
import sys, roadmesh.config, roadmesh.store
with roadmesh.store.open_store(roadmesh.config.Config(data={str(tmp_path)!r})) as store:
    print(store.name, "cassandra" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{tmp_path} False\n"


@pytest.mark.parametrize("settings", [{"username": "u"}, {"tls_name": "db"}, {"consistency": "ONE"}])
def test_unsafe_or_incomplete_settings_are_refused(settings):
    with pytest.raises(ValidationError, match=next(iter(settings))):
        Cassandra(servers="db:9042", **settings)


def test_tls_file_that_is_no_certificate_is_named(tmp_path):
    (ca := tmp_path / "ca.pem").write_text("not a certificate")
    with pytest.raises(InputError, match=r"cassandra\.tls"):
        opened(Cassandra(servers="db:9042", tls={"ca": ca}))


def test_unreachable_server_is_named_with_the_cause():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "refused" in refusal(Cassandra(servers=f"127.0.0.1:{closed.getsockname()[1]}"))


def test_unknown_datacenter_is_named(keyspace):
    assert "'atlantis'" in refusal(keyspace.section, datacenter="atlantis")


def test_wrong_password_is_refused_and_never_shown(secure_cassandra, caplog):
    caplog.set_level(logging.DEBUG)
    wrong = "-".join(["not", "the", "password"])
    message = refusal(secure_cassandra, password=SecretStr(wrong))
    assert "password are incorrect" in message
    assert wrong not in message + caplog.text
    assert "requires authentication" in refusal(secure_cassandra, username=None, password=None)


def test_server_must_have_a_trusted_certificate_for_its_name(secure_cassandra, tmp_path):
    assert "certificate verify failed" in refusal(secure_cassandra, tls=Tls(ca=certificates(tmp_path).ca))
    assert "mismatch" in refusal(secure_cassandra, tls_name="elsewhere")
    assert "cannot be reached" in refusal(secure_cassandra, tls=None)
    with opened(secure_cassandra, tls_name="localhost") as store:
        assert not store.exists


def test_the_doctor_tells_each_refusal_apart(secure_cassandra):
    def found(**settings):
        return examined("cassandra", cassandra=secure_cassandra.model_copy(update=settings))

    assert "hunter2" not in str(found(password=SecretStr("hunter2")).fails("refuses the user name"))
    found(username=None, password=None).fails("demands a password")
    found(tls=None).fails("speaks only TLS")
    found(tls_name="elsewhere").fails("not for elsewhere", "cassandra.tls_name")
    assert not found().has("ok", "1 node").of("failure")


def test_killed_server_loses_nothing_and_is_used_again_once_it_is_back(secure_cassandra, private_stack):
    server, finishing, progress, failed = private_stack.secure_cassandra, threading.Event(), [], set()

    def index(camera):
        """Moves twenty sightings again and again, repeating a batch that fails, as the index stage does."""
        for revision in numbers(1):
            fields = {"revision": revision, "plate": f"P{revision}", "time_ms": revision * HOUR_MS}
            batch = [sighting(f"{camera}-{revision}-kept", camera=camera)]
            batch += [sighting(f"{camera}-{n:02}", camera=camera, **fields) for n in range(20)]

            def stored(batch=batch):
                try:
                    return store.put(batch, {batch[1].id: bytes(300_000)}) >= 0
                except UnavailableError:
                    failed.add(camera)
                    raise

            eventually(stored)
            progress.append(camera)
            if finishing.is_set():
                break
        return batch[1:]

    with open_store(Config(cassandra=secure_cassandra)) as store, ThreadPoolExecutor(3) as pool:
        writers = {camera: pool.submit(index, camera) for camera in "xyz"}
        try:
            eventually(lambda: len(progress) >= 12)
            server.kill()
            eventually(lambda: len(failed) == 3)
            with pytest.raises(UnavailableError, match=f"{server.address}.* cannot be reached"):
                store.check()
        finally:
            finishing.set()
            server.start()
        for camera, writer in writers.items():
            last = writer.result()
            found = list(sightings(store, Search(camera=camera)))
            assert found[last[0].revision :] == last
            assert all(s.id.endswith("kept") for s in found[: last[0].revision])
            plates = [s for n in range(last[0].revision + 1) for s in trajectory(store, f"P{n}")]
            assert [s for s in plates if s.camera == camera] == last
            assert store.crop(last[0].id) == bytes(300_000)
