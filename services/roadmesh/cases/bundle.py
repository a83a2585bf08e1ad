"""A case's files, in the order that they are written."""

import hashlib
from collections.abc import Callable, Iterator

from roadmesh.cases.exhibits import Collector, Files
from roadmesh.cases.manifest import MANIFEST, REPORT, Exhibit, Listed, Manifest
from roadmesh.cases.report import report
from roadmesh.cases.selection import Selection
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.sighting import Sighting
from roadmesh.privacy.archive import File
from roadmesh.v1.alerts_pb2 import Alert


def bundle(
    manifest: Manifest, chosen: Selection, collector: Collector, seal: Callable[[str], None]
) -> Iterator[File]:
    """It fills the manifest. `seal` is given that one's hash before anybody else has it."""
    for name, content in _files(manifest, chosen, collector):
        manifest.files[name] = Listed(sha256=hashlib.sha256(content).hexdigest(), size_bytes=len(content))
        yield name, [content]
    content = manifest.model_dump_json(indent=1).encode()
    seal(hashlib.sha256(content).hexdigest())
    yield MANIFEST, [content]


def _files(manifest: Manifest, chosen: Selection, collector: Collector) -> Files:
    subjects: list[Sighting | Alert] = [*chosen.sightings.values(), *chosen.alerts]
    for number, one in enumerate(sorted(subjects, key=lambda one: (one.time_ms, one.id)), 1):
        manifest.exhibits.append(exhibit := Exhibit(number=number))
        yield from (
            collector.sighting(one, exhibit) if isinstance(one, Sighting) else collector.alert(one, exhibit)
        )
    if rows := [{"exhibit": one.number, **one.sighting} for one in manifest.exhibits if one.sighting]:
        yield "sightings.csv", "".join(csv_lines(rows)).encode()
    yield REPORT, report(manifest).encode()
