"""How much video one user may have kept in a day. A bucket has no reserve that would stop them."""

import json

from roadmesh.access.caller import caller
from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.store.shelves import Shelves, change

_SHELF = "uploaded/1"
_DAY_MS = 86_400_000
_LEAST_BYTES = 16_384  # A tiny piece costs an object and a row all the same.


def spend(shelves: Shelves, config: Config, size_bytes: int) -> None:
    """For the current caller, before a piece is written. An admin has no limit."""
    who, today, most_gb = caller.get(), now_ms() // _DAY_MS, config.video.upload_gb_per_day

    def added(old: bytes | None) -> bytes:
        day, used_bytes = json.loads(old) if old else (today, 0)
        used_bytes = (used_bytes if day >= today else 0) + max(size_bytes, _LEAST_BYTES)
        if used_bytes > most_gb * 1e9:
            raise InputError(
                f"a user may upload {most_gb:g} GB of video a day (video.upload_gb_per_day); "
                "the files that came whole are kept, so send the rest after midnight UTC"
            )
        return json.dumps([max(day, today), used_bytes]).encode()

    if not who.is_admin:
        change(shelves, _SHELF, digest(who.name), added)
