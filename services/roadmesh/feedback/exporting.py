"""The files of a training set. docs/feedback.md describes them, and roadmesh.plugins reads them."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain

from roadmesh.config import Config
from roadmesh.domain.digest import digest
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
    lists = {
        "sightings": [
            {"image": images[s.id], "id": s.id, "camera": s.camera, "time": format_time(s.time_ms)}
            for s, _ in pictured
        ],
        "plates": [
            {"image": images[s.id], "text": entry.after or None, "read": uncorrected(s).plate}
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
    coco: dict[str, list[dict[str, object]]] = {"images": [], "annotations": []}
    yield from _scenes(store, pictured, coco)
    categories = [{"id": number, "name": name} for number, name in enumerate(_CATEGORIES, 1)]
    yield json_file("boxes.json", {"info": {}, "licenses": [], **coco, "categories": categories})
    counts = {name: len(rows) for name, rows in lists.items()} | {"boxes": len(coco["annotations"])}
    yield json_file("set.json", {"format": FORMAT, "made": format_time(now_ms()), **counts})


def _scenes(store: Store, said: Iterable[Said], coco: dict[str, list[dict[str, object]]]) -> Iterator[File]:
    """The pictures that boxes were drawn on. Each is entered in `coco`."""
    for sighting, ledger in said:
        drawn = entry.drawn if (entry := ledger.correction("box")) else None
        if not (drawn and (jpeg := Ledgers(store.shelves).picture(sighting.id, drawn))):
            continue
        name, number, image = f"scenes/{digest(sighting.id)}.jpg", len(coco["images"]) + 1, decoded(jpeg)
        box = in_pixels(image, drawn.box_in_picture)
        category = _CATEGORIES.index(sighting.label if sighting.label in LABELS else "vehicle") + 1
        coco["images"].append(
            {"id": number, "file_name": name, "width": image.shape[1], "height": image.shape[0]}
        )
        coco["annotations"].append(
            {"id": number, "image_id": number, "category_id": category}
            | {"bbox": box, "area": box[2] * box[3], "iscrowd": 0}
        )
        yield name, [jpeg]
