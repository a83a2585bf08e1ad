"""The shared storage. It is only read, so a bucket's right to write is not tried."""

from collections.abc import Iterator
from pathlib import Path

from roadmesh.config.storage import Storage
from roadmesh.doctor.checks import Check, Finding, failure, ok, warning
from roadmesh.doctor.folders import unwritable
from roadmesh.storage import Blobs


def check(config: Storage) -> Check:
    mend = "Correct that in the `storage` section, or on its server."
    return Check("storage", lambda: _examine(config), mend, "access")


def _examine(config: Storage) -> Iterator[Finding]:
    blobs = Blobs(config)
    if config.is_bucket:
        next(blobs.list("checks"), None)
        blobs.get("checks/absent")
        yield ok("access", f"{blobs.name} can be listed and read")
    elif reason := unwritable(Path(config.url)):
        yield failure("access", reason, "Change its owner or mode, or correct storage.url.")
    elif not Path(config.url).exists():
        yield warning("access", f"there is no folder {config.url}", "Mount it, or the first write makes one.")
    else:
        yield ok("access", f"{config.url} can be written")
