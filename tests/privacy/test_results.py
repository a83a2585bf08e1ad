"""Disclosure, erasure and removal reach what users' pipelines have made."""

import io
import json
import zipfile

import pytest

from roadmesh.store.results import Results
from roadmesh.store.rules import Rules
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


@pytest.mark.parametrize("source", [{"camera": "gate"}, {"recording": "file"}])
def test_a_period_is_removed_by_the_clock_as_it_was_amended(site, source):  # noqa: F811
    results = Results(site.store.shelves, site.config)
    writer(results).commit([note(ms) for ms in range(5)])
    site.store.put([sighting(str(ms), time_ms=ms, recording="file") for ms in range(9)])

    site.privacy.Amend(AmendRequest(**source, shift_ms=1000))
    site.privacy.Amend(AmendRequest(camera="gate", period={"from_ms": 1003, "to_ms": 1007}, remove=True))

    writer(results).commit([note(ms) for ms in range(5, 9)])
    assert times(results) == [0, 1, 2, 7, 8]


def test_a_vehicle_that_was_erased_by_its_corrected_plate_stays_out(site):  # noqa: F811
    Rules(site.store.shelves).bar(["misread"])
    results = Results(site.store.shelves, site.config)
    writer(results).commit([note(1, sighting="misread", plate=OTHER), note(2, sighting="another")])
    assert times(results) == [2]
