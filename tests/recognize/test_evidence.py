import numpy as np

from roadmesh.inference.text import Line
from roadmesh.recognize.evidence import Evidence
from roadmesh.recognize.overlay import Imprint
from roadmesh.recognize.reader import PlateRead
from tests.scenes import road


def sure_plates(reads):
    """After each clear read of (text, width)."""
    evidence, frame = Evidence(), road()
    for time_ms, (text, width_px) in enumerate(reads):
        line = Line(np.array([400.0, 220.0]), np.array([1.0, 0.0]), width_px, width_px / 4)
        read = PlateRead(text, (1.0,) * len(text), line, 1)
        evidence.add(read, time_ms, (300, 100, 500, 250), Imprint.of(frame, read.box))
        yield evidence.plate.text if evidence.plate.sure else None


def test_character_lost_from_afar_is_not_sure_while_the_plate_comes_nearer():
    reads = [("1741GY", 66), ("1741GY", 73), *(("1741GWY", px) for px in (80, 86, 90, 96))]
    assert set(sure_plates(reads)) == {None, "1741GWY"}


def test_small_plate_that_comes_no_nearer_or_too_slowly_is_sure_all_the_same():
    assert list(sure_plates([("1741GY", 73)] * 2))[-1] == "1741GY"
    assert list(sure_plates([("1741GY", px) for px in range(66, 76, 2)]))[-1] == "1741GY"
