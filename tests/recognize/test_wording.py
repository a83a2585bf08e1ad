import pytest

from roadmesh.inference.text import Reading
from roadmesh.recognize.wording import is_worded_as_plate


def written(raw):
    text = "".join(filter(str.isalnum, raw)).upper()
    return Reading(text, (1.0,) * len(text), raw)


@pytest.mark.parametrize(
    "raw",
    [
        "LS15 EBC",
        "FL-920-KF",
        "1741 GWY",
        "M·AB 1234",
        "7ABC123",
        "12-34-AB",
        "191-D-12345",
        "123456",
        "CAM 482",
    ],
)
def test_plates_of_many_countries_pass(raw):
    assert is_worded_as_plate(written(raw))


@pytest.mark.parametrize(
    "raw",
    [
        *("08:30:05", "8:30 PM", "2026-03-01", "20.02.2020", "3/1/26", "57 km/h", "N52.5200"),
        *("CAM 01", "Camera 2", "CH03", "IPC 12", "GATE 4", "cars4u.com", "(555) 0134", "+44 20 7946"),
        *("0IIO1I0", "VOLKSWAGEN", "0800123456", "80", "GB", "DRIVE SAFELY 24"),
    ],
)
def test_clocks_captions_addresses_grilles_and_slogans_do_not(raw):
    assert not is_worded_as_plate(written(raw))
