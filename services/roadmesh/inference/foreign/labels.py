"""The names of a detector's classes, in the forms that training tools leave them in."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from roadmesh.config.loader import Loader
from roadmesh.domain.errors import InputError

_MAX_BYTES = 1_000_000
_NUMBERED = re.compile(r"(\d{1,6})\s*[=:,;\s]\s*(\S.*)")


@dataclass(frozen=True)
class Labels:
    names: dict[int, str]
    count: int | None
    """How many classes the model should have. None where only some were named."""


_COCO = {
    "coco80": Labels({0: "person", 1: "bicycle", 2: "car", 3: "motorcycle", 5: "bus", 7: "truck"}, 80),
    "coco91": Labels({1: "person", 2: "bicycle", 3: "car", 4: "motorcycle", 6: "bus", 8: "truck"}, 91),
}


def labels_of(given: str) -> Labels:
    """From `coco80`, `coco91`, a file, `car,truck` or `2=car,7=truck`."""
    if given.lower() in _COCO:
        return _COCO[given.lower()]
    if given.lower() == "coco":
        raise InputError("say coco80, where a car is class 2 as in YOLO, or coco91, where it is 3 as in DETR")
    path = Path(given)
    # Path.exists raises for a list that is too long to be a file's name.
    if not os.path.exists(given) and ("," in given or "=" in given or not path.suffix):  # noqa: PTH110
        return _listed(given.split(","))
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if len(text) > _MAX_BYTES:
        raise InputError(f"{path}: a list of labels may be at most {_MAX_BYTES:,} bytes")
    if path.suffix.lower() in (".json", ".yaml", ".yml"):
        return structured(text, str(path))
    return _listed([line for line in text.splitlines() if not line.lstrip().startswith("#")])


def structured(text: str, place: str) -> Labels:
    """A list or a mapping, alone or as Ultralytics' `names` or Hugging Face's `id2label`."""
    try:
        found: Any = yaml.load(text.replace("\t", " "), Loader)
    except (yaml.YAMLError, RecursionError) as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(
            f"{place}{line}: neither JSON nor YAML: {getattr(error, 'problem', error)}"
        ) from None
    if isinstance(found, dict):
        found = found.get("id2label") or found.get("names") or found
    if isinstance(found, list):
        found = {str(index): name for index, name in enumerate(found)}
    pairs = found.items() if isinstance(found, dict) else ()
    if not pairs or not all(str(key).isdecimal() and isinstance(name, str) for key, name in pairs):
        raise InputError(f"{place}: it should hold a name for each number, alone or as `names` or `id2label`")
    names = {int(key): name.strip() for key, name in pairs}
    return Labels(names, max(names) + 1)


def _listed(entries: list[str]) -> Labels:
    entries = [text for entry in entries if (text := entry.strip().strip(",;").strip())]
    if not entries:
        raise InputError("there is no name in it")
    numbered = [found for entry in entries if (found := _NUMBERED.fullmatch(entry))]
    if not numbered:
        return Labels({index: name.strip("\"'") for index, name in enumerate(entries)}, len(entries))
    names = {int(found[1]): found[2].strip("\"'") for found in numbered}
    if len(names) < len(entries):
        raise InputError("give each class a number of its own, or give none a number")
    return Labels(names, None)
