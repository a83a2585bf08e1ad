"""The privacy service on a store, called as a local command calls it."""

import hashlib
import io
import zipfile

from roadmesh.config import Config
from roadmesh.privacy.finding import matching
from roadmesh.privacy.service import PrivacyService
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.store.search import Search


def service_on(store, folder, **settings):
    act_as_local_user("case 7")
    return LocalStub(PrivacyService(store, Config(data=folder, **settings)))


def stored(store):
    return {one.id: one for one in matching(store, Search())}


def times(store):
    return {id: one.time_ms for id, one in stored(store).items()}


def unzipped(data):
    """The members, once they have been checked against the manifest."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sums = dict(line.split("  ")[::-1] for line in members.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
    return members


def received(replies):
    return unzipped(b"".join(reply.data for reply in replies))


def holding(folder, *needles):
    """The names of the files that hold any of these."""
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return sorted(path.name for path, content in files.items() if any(one in content for one in needles))
