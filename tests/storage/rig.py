"""Looking into the storage, and taking it away."""

from contextlib import contextmanager
from pathlib import Path

from roadmesh.storage import Blobs
from tests.rpc.servers import closed_port


def objects(storage):
    """The contents of all that it holds."""
    blobs = Blobs(storage)
    return sorted(blobs.get(name) for name, _ in blobs.list()) if blobs.exists else []


@contextmanager
def outage(storage):
    """Gives the section of a storage that is down: nothing listens at its port, or its folder is gone."""
    if storage.is_bucket:
        with closed_port() as address:
            yield storage.model_copy(update={"endpoint": f"http://{address}"})
        return
    folder = Path(storage.url)
    folder.mkdir(exist_ok=True)
    away = folder.rename(folder.with_name("away"))
    folder.symlink_to("unmounted")
    yield storage
    folder.unlink()
    away.rename(folder)
