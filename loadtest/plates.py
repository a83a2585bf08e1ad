"""How often the best plate that `roadmesh plates` reads from a whole photograph is the labelled one."""

import json
import subprocess
import sys

from loadtest.data import photos
from loadtest.harness import show
from roadmesh.domain.plates import plate_key


def run(quick: bool) -> dict[str, float]:
    labelled = photos()[:: 3 if quick else 1]
    command = [sys.executable, "-m", "roadmesh", "plates", "--json", *(str(photo.path) for photo in labelled)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    best = [plates[0]["text"] if (plates := json.loads(line)["plates"]) else "" for line in lines]
    rows = []
    for region in ("eu", "br", "us"):
        pairs = [
            (text, photo.plate) for text, photo in zip(best, labelled, strict=True) if photo.region == region
        ]
        by_key = sum(plate_key(text) == plate_key(label) for text, label in pairs) / len(pairs)
        exact = sum(text == label for text, label in pairs) / len(pairs)
        rows.append((region, len(pairs), by_key, exact, sum(not text for text, _ in pairs)))
    show("Best plate of each photograph", ("region", "photos", "by key", "exact text", "none read"), rows)
    return {f"key_{row[0]}": row[2] for row in rows} | {f"exact_{row[0]}": row[3] for row in rows}
