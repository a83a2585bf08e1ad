"""Reads the folder that `roadmesh feedback export` writes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from roadmesh.domain.errors import InputError
from roadmesh.plugins.values import Box

_FORMAT = 1
_PATHS = ("image", "first", "second")


class TrainingSet:
    """Each image is the path of a JPEG of one vehicle. `read` is what roadmesh gave, and None is unknown."""

    @dataclass(frozen=True, slots=True)
    class Plate:
        image: Path
        text: str | None
        read: str | None

    @dataclass(frozen=True, slots=True)
    class Attribute:
        image: Path
        name: str
        """`color` or `label`."""
        value: str | None
        read: str | None

    @dataclass(frozen=True, slots=True)
    class Pair:
        first: Path
        second: Path
        same: bool

    @dataclass(frozen=True, slots=True)
    class Boxed:
        image: Path
        """Other vehicles in it have no box."""
        label: str
        box: Box

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        if self._json("set.json")["format"] > _FORMAT:
            raise InputError(f"{self.folder} was exported by a newer roadmesh; upgrade this one")

    def plates(self) -> list[Plate]:
        return [self.Plate(*row) for row in self._rows("plates.jsonl", "image", "text", "read")]

    def attributes(self) -> list[Attribute]:
        rows = self._rows("attributes.jsonl", "image", "name", "value", "read")
        return [self.Attribute(*row) for row in rows]

    def pairs(self) -> list[Pair]:
        return [self.Pair(*row) for row in self._rows("pairs.jsonl", "first", "second", "same")]

    def boxes(self) -> list[Boxed]:
        coco = self._json("boxes.json")
        images = {one["id"]: self.folder / one["file_name"] for one in coco["images"]}
        labels = {one["id"]: one["name"] for one in coco["categories"]}
        return [
            self.Boxed(images[one["image_id"]], labels[one["category_id"]], Box(*one["bbox"]))
            for one in coco["annotations"]
        ]

    def _rows(self, name: str, *keys: str) -> Iterator[list[Any]]:
        for number, line in enumerate(self._bytes(name).splitlines(), 1):
            try:
                if line.strip():
                    row = json.loads(line)
                    yield [self.folder / row[key] if key in _PATHS else row[key] for key in keys]
            except (ValueError, KeyError, TypeError):
                fault = f"expected a JSON object with {', '.join(keys)}"
                raise InputError(f"{self.folder / name}, line {number}: {fault}") from None

    def _json(self, name: str) -> Any:
        try:
            return json.loads(self._bytes(name))
        except ValueError as error:
            raise InputError(f"{self.folder / name}: {error}") from None

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            hint = "give a folder that `roadmesh feedback export` made"
            raise InputError(f"{self.folder / name}: {error.strerror}; {hint}") from None
