"""The detectors that a site has registered by name: in shared storage, or else in the data folder."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ValidationError

from roadmesh.config import Config
from roadmesh.config.storage import Storage
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.inference import cache
from roadmesh.inference.cache import PreparedDetector

if TYPE_CHECKING:
    from roadmesh.storage import Blobs

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")
_REFERENCE = re.compile(rf"{NAME.pattern}(@{VERSION.pattern})?", re.IGNORECASE | re.ASCII)
_ENTRIES = "detectors/entries"

Part = Literal["prepared", "original"]


class Entry(BaseModel, frozen=True):
    """One version. It never changes."""

    format: Literal[1] = 1
    name: str
    version: str
    owner: str
    serial: int
    """Counts a name's versions, since neither their names nor machines' clocks give their order."""
    summary: str
    content: str
    """A digest of the weights and their description."""
    has_original: bool
    """Hugging Face's own files are kept too, for torch on a GPU."""

    @property
    def title(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def prefix(self) -> str:
        return f"detectors/files/{self.title}-{self.content}"


class Detectors:
    def __init__(self, config: Config) -> None:
        self._config = config

    @cached_property
    def blobs(self) -> "Blobs":
        from roadmesh.storage import Blobs

        return Blobs(self._config.storage or Storage(url=str(self._config.data / "registry")))

    def entries(self, name: str = "") -> list[Entry]:
        """Of one name or all. A name's newest version comes last."""
        listed = self.blobs.list(f"{_ENTRIES}/{name}".rstrip("/")) if self.blobs.exists else ()
        found = filter(None, (self._read(place) for place, _ in listed if place.endswith(".json")))
        return sorted(found, key=lambda entry: (entry.name, entry.serial, entry.version))

    def names(self) -> list[str]:
        """All that `find` takes."""
        return sorted({name for entry in self.entries() for name in (entry.name, entry.title)})

    def find(self, reference: str) -> Entry | None:
        """By NAME or NAME@VERSION. None for a folder or a Hugging Face name, which cost no look-up."""
        if reference.lower().endswith(".onnx"):
            raise InputError(f"{reference}: an ONNX file is used by name, after `roadmesh plugins register`")
        if _REFERENCE.fullmatch(reference):
            return self.entry(reference)
        # The configuration takes a name for a folder wherever one is called so, as a model's often is.
        folder = Path(reference)
        if folder.is_dir() and NAME.fullmatch(folder.name) and not (folder / "config.json").is_file():
            return next(reversed(self.entries(folder.name)), None)
        return None

    def entry(self, reference: str) -> Entry:
        name, _, version = reference.partition("@")
        versions = self.entries(name) if NAME.fullmatch(name) else []
        if found := [entry for entry in versions if version in ("", entry.version)]:
            return found[-1]
        known = [entry.title for entry in versions] or sorted({entry.name for entry in self.entries()})
        raise NotFoundError(
            f"the detector {reference} is no folder, and is not registered in {self.blobs.name}"
            + (f", which has {', '.join(known)}" if known else "; see `roadmesh plugins register`")
        )

    def prepared(self, reference: str) -> PreparedDetector:
        """Any detector that has weights, in this machine's cache."""
        if entry := self.find(reference):
            return PreparedDetector(self.fetched(entry, "prepared"))
        return cache.prepared_detector(reference, self._config.storage)

    def fetched(self, entry: Entry, part: Part) -> Path:
        title = f"{entry.title}-{entry.content[:8]}-{part}"
        if folder := cache.fetched(self.blobs, f"{entry.prefix}/{part}", title):
            return folder
        raise UnavailableError(
            f"storage {self.blobs.name} lacks the files of {entry.title}; register it again"
        )

    def add(self, entry: Entry) -> None:
        """Its files come first."""
        self.blobs.put(_place(entry), entry.model_dump_json().encode())

    def remove(self, entry: Entry) -> None:
        self.blobs.delete([_place(entry)])
        self.blobs.delete([name for name, _ in self.blobs.list(entry.prefix)])

    def _read(self, place: str) -> Entry | None:
        try:
            return Entry.model_validate_json(text) if (text := self.blobs.get(place)) is not None else None
        except ValidationError:
            raise InputError(
                f"storage {self.blobs.name}: {place} is damaged, or from a newer roadmesh"
            ) from None


def _place(entry: Entry) -> str:
    return f"{_ENTRIES}/{entry.name}/{entry.version}.json"
