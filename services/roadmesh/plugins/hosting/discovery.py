"""Finds plug-ins by their entry points. None is ever imported into this process."""

import re
from contextlib import closing
from email.utils import getaddresses
from importlib.metadata import Distribution, EntryPoint, entry_points
from pathlib import Path
from typing import Any

from roadmesh.config.plugins import Plugins
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.plugins.hosting.errors import ChildError
from roadmesh.plugins.hosting.plugin import Plugin, load
from roadmesh.plugins.hosting.process import Child

GROUP = "roadmesh.stages"
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")
RESERVED = frozenset(
    {"ingest", "decode", "detect", "filter", "merge", "track", "recognize", "index", "watch", "road"}
)

_described: dict[tuple[str, str], tuple[int | None, dict[str, Any]]] = {}
"""By target and package version, with the time at which its file was last changed."""


class BrokenError(InputError):
    def __init__(self, name: str, package: str, reason: str) -> None:
        super().__init__(f"the plug-in {name}, from {package}, cannot be used: {reason}")
        self.package, self.reason = package, reason


def names() -> list[str]:
    """Those of broken plug-ins too."""
    return sorted({entry.name for entry in entry_points(group=GROUP)})


def find(name: str, limits: Plugins) -> Plugin:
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
        return _plugin(entries[0], limits)
    except ChildError as error:
        raise BrokenError(name, packages, str(error)) from None


def _plugin(entry: EntryPoint, limits: Plugins) -> Plugin:
    assert entry.dist
    fields = dict(_description(entry.value, entry.dist.version, limits))
    del fields["file"]
    fields["version"] = fields["version"] or entry.dist.version
    fields["owner"] = fields["owner"] or _owner(entry.dist)
    return Plugin(name=entry.name, package=entry.dist.name, target=entry.value, limits=limits, **fields)


def _description(target: str, version: str, limits: Plugins) -> dict[str, Any]:
    """A failure is not remembered, so that a mended plug-in needs no restart."""
    changed_ns, description = _described.get((target, version), (None, {}))
    if changed_ns is None or changed_ns != _changed_ns(description["file"]):
        with closing(Child()) as child:
            description = load(child, target, limits)
        _described[target, version] = _changed_ns(description["file"]), description
    return description


def _changed_ns(file: str) -> int | None:
    return Path(file).stat().st_mtime_ns if Path(file).is_file() else None


def _owner(package: Distribution) -> str:
    for role in ("Maintainer", "Author"):
        people = getaddresses(package.metadata.get_all(f"{role}-email", []))
        if found := [*package.metadata.get_all(role, []), *(name or address for name, address in people)]:
            return ", ".join(found)
    return ""
