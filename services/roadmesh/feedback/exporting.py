"""The files of a training set. docs/feedback.md describes them, and roadmesh.plugins reads them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.times import format_time, now_ms
from roadmesh.feedback.standing import Said, pairs
from roadmesh.feedback.values import LABELS
from roadmesh.privacy.archive import File, json_file
from roadmesh.store import Store
from roadmesh.store.cutting import decoded, in_pixels
from roadmesh.store.feedback import Ledgers, view
from roadmesh.store.ledger import COUNTED, uncorrected

FORMAT = 1
_CATEGORIES = (*LABELS, "vehicle")


class _Boxed(NamedTuple):
    file: str
    label: str
    x: int
    y: int
    width: int
    height: int
    columns: int
    rows: int


def training_files(store: Store, config: Config, said: dict[str, Said]) -> Iterator[File]:
    """A sighting with no picture teaches nothing, and is left out."""
    judged = list(pairs(said))
    in_pairs = set(chain.from_iterable(pair[:2] for pair in judged))
    images: dict[str, str] = {}
    for id, (sighting, ledger) in said.items():
        is_wanted = (ledger.standing() or id in in_pairs) and not config.counts_only(sighting.camera)
        if is_wanted and (jpeg := view(store, id)):
            images[id] = f"images/{digest(id)}.jpg"
            yield images[id], [jpeg]
    pictured = [said[id] for id in images]
    plated = {s.id: images[s.id] for s, ledger in pictured if ledger.correction("plate")}
    for id in plated:
        # The crop was chosen to show the plate, and the frame that a box was drawn on may not.
        box = said[id].ledger.correction("box")
        if box and box.drawn and box.drawn.frame_ms is not None and (crop := store.crop(id)):
            plated[id] = f"images/{digest(id)}-crop.jpg"
            yield plated[id], [crop]
    lists: dict[str, list[dict[str, object]]] = {
        "sightings": [
            {"image": images[s.id], "id": s.id, "camera": s.camera, "time": format_time(s.time_ms)}
            for s, _ in pictured
        ],
        "plates": [
            {"image": plated[s.id], "text": entry.after or None, "read": uncorrected(s).plate}
            for s, ledger in pictured
            if (entry := ledger.correction("plate"))
        ],
        "attributes": [
            {"image": images[s.id], "name": kind, "value": entry.after or None}
            | {"read": getattr(uncorrected(s), kind)}
            for s, ledger in pictured
            for kind in COUNTED
            if (entry := ledger.correction(kind))
        ],
        "pairs": [
            {"first": images[first], "second": images[second], "same": same}
            for first, second, same in judged
            if first in images and second in images
        ],
    }
    for name, rows in lists.items():
        yield f"{name}.jsonl", (json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows)
    # `roadmesh evaluate` would take a plate that could not be read for one that is not there.
    legible = ({"file": row["image"], "plate": row["text"]} for row in lists["plates"] if row["text"])
    yield "plates.csv", map(str.encode, csv_lines(legible, ("file", "plate")))
    boxes: list[_Boxed] = []
    for jpeg, boxed in _scenes(store, pictured):
        boxes.append(boxed)
        yield boxed.file, [jpeg]
    yield json_file("boxes.json", _coco(boxes))
    yield "boxes.csv", map(str.encode, csv_lines(map(_Boxed._asdict, boxes), _Boxed._fields[:6]))
    counts = {name: len(rows) for name, rows in lists.items()} | {"boxes": len(boxes)}
    yield json_file("set.json", {"format": FORMAT, "made": format_time(now_ms()), **counts})


def _scenes(store: Store, said: Iterable[Said]) -> Iterator[tuple[bytes, _Boxed]]:
    """The pictures that boxes were drawn on."""
    for sighting, ledger in said:
        drawn = entry.drawn if (entry := ledger.correction("box")) else None
        if drawn and (jpeg := Ledgers(store.shelves).picture(sighting.id, drawn)):
            image, name = decoded(jpeg), f"scenes/{digest(sighting.id)}.jpg"
            label = sighting.label if sighting.label and sighting.label in LABELS else "vehicle"
            box = in_pixels(image, drawn.box_in_picture)
            yield jpeg, _Boxed(name, label, *box, image.shape[1], image.shape[0])


def _coco(boxes: Sequence[_Boxed]) -> dict[str, object]:
    images = [
        {"id": number, "file_name": one.file, "width": one.columns, "height": one.rows}
        for number, one in enumerate(boxes, 1)
    ]
    annotations = [
        {"id": number, "image_id": number, "category_id": _CATEGORIES.index(one.label) + 1, "iscrowd": 0}
        | {"bbox": [one.x, one.y, one.width, one.height], "area": one.width * one.height}
        for number, one in enumerate(boxes, 1)
    ]
    categories = [{"id": number, "name": name} for number, name in enumerate(_CATEGORIES, 1)]
    return {
        "info": {},
        "licenses": [],
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }
