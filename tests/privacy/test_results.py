"""Disclosure, erasure and removal reach what users' pipelines have made."""

import io
import json
import zipfile

from roadmesh.store.results import Results
from roadmesh.v1.privacy_pb2 import AmendRequest, ErasePlateRequest, ExportPlateRequest
from tests.store.test_results import OTHER, PLATE, note, times, writer
from tests.stores import sighting
from tests.video.conftest import _caller_ends_with_the_test, site  # noqa: F401


def test_a_plug_in_s_rows_are_disclosed_erased_and_removed(site):  # noqa: F811
    results = Results(site.store.shelves, site.config)
    writer(results).commit([note(1, plate=PLATE), note(2, plate=OTHER), note(3, plate=OTHER)])

    zipped = b"".join(part.data for part in site.privacy.ExportPlate(ExportPlateRequest(plate=PLATE)))
    rows = json.loads(zipfile.ZipFile(io.BytesIO(zipped)).read("results.json"))
    assert [row["value"] for row in rows] == [{"plate": PLATE}]

    site.privacy.ErasePlate(ErasePlateRequest(plate=PLATE))
    assert times(results) == [2, 3]

    site.store.put([sighting("a", camera="gate", time_ms=3)])
    site.privacy.Amend(AmendRequest(camera="gate", period={"from_ms": 3, "to_ms": 4}, remove=True))
    assert times(results) == [2]
