"""Finds plug-ins by their entry points. None is ever imported into this process."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import getaddresses
from importlib.metadata import Distribution, EntryPoint, entry_points

from roadmesh.config.plugins import Plugins
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.plugins.hosting.describing import description
from roadmesh.plugins.hosting.errors import ChildError
from roadmesh.plugins.hosting.plugin import Plugin

GROUP = "roadmesh.stages"
_AT_ONCE = 8
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")
RESERVED = frozenset(
    {"ingest", "decode", "detect", "filter", "merge", "track", "recognize", "index", "watch", "road"}
)


class BrokenError(InputError):
    def __init__(self, name: str, package: str, reason: str) -> None:
        super().__init__(f"the plug-in {name}, from {package}, cannot be used: {reason}")
        self.package, self.reason = package, reason


def names() -> list[str]:
    """Those of broken plug-ins too."""
    return sorted({entry.name for entry in entry_points(group=GROUP)})


def survey(limits: Plugins, wait_s: float = 15) -> dict[str, Plugin | BrokenError]:
    """All that are installed. One that is slow to import holds up neither the others nor the answer."""

    def attempt(name: str) -> Plugin | BrokenError:
        try:
            return find(name, limits, max(end_s - time.monotonic(), 0))
        except BrokenError as error:
            return error

    end_s, installed = time.monotonic() + wait_s, names()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(installed, pool.map(attempt, installed), strict=True))


def find(name: str, limits: Plugins, wait_s: float | None = None) -> Plugin:
    entries = list(entry_points(group=GROUP, name=name))
    if not entries:
        raise NotFoundError(f"no plug-in named {name} is installed")
    packages = ", ".join(sorted({entry.dist.name for entry in entries if entry.dist}))
    if name in RESERVED:
        raise BrokenError(name, packages, "a built-in stage has that name")
    if len(entries) > 1:
        raise BrokenError(name, packages, "they share the name; uninstall all but one")
    if not _NAME.fullmatch(name):
        raise BrokenError(name, packages, "a name is up to 64 of a-z, 0-9, - and _, and begins with a letter")
    try:
        return _plugin(entries[0], limits, wait_s)
    except ChildError as error:
        raise BrokenError(name, packages, str(error)) from None


def _plugin(entry: EntryPoint, limits: Plugins, wait_s: float | None) -> Plugin:
    assert entry.dist
    fields = dict(description(entry, limits, wait_s))
    del fields["file"]
    fields["version"] = fields["version"] or entry.dist.version
    fields["owner"] = fields["owner"] or _owner(entry.dist)
    return Plugin(name=entry.name, package=entry.dist.name, target=entry.value, limits=limits, **fields)


def _owner(package: Distribution) -> str:
    for role in ("Maintainer", "Author"):
        people = getaddresses(package.metadata.get_all(f"{role}-email", []))
        if found := [*package.metadata.get_all(role, []), *(name or address for name, address in people)]:
            return ", ".join(found)
    return ""
