import json
import re

import numpy as np
import pytest
from PIL import ExifTags, Image

from loadtest import plates
from tests.scenes import GREEN, Car, road
from tests.support import roadmesh, rows, shared

NO_DETECTOR = ("--detector", "background")


def picture(*cars):
    frame = road()
    for car in cars:
        car.draw(frame, 0)
    return Image.fromarray(frame[..., ::-1])


def texts(row):
    return sorted(plate["text"] for plate in row["plates"])


def test_every_plate_is_given_with_its_box_and_an_empty_road_has_none(tmp_path):
    picture(Car("KT482HX", {0: 60}), Car("BM735WR", {0: 460}, paint=GREEN)).save(tmp_path / "two.png")
    picture().save(tmp_path / "none.png")
    two, none = rows("plates", tmp_path / "two.png", tmp_path / "none.png", *NO_DETECTOR)
    assert (two["file"], texts(two), texts(none)) == (str(tmp_path / "two.png"), ["BM735WR", "KT482HX"], [])
    x, y, width, height = min(plate["box"] for plate in two["plates"])
    assert (x + width / 2, y + height / 2, width) == pytest.approx((190, 296, 125), abs=15)


def test_picture_gives_the_same_plate_however_it_was_saved(tmp_path):
    upright = picture(Car("KT482HX", {0: 260}))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.jpg", exif=exif)
    for name, mode in (
        ("a.webp", "RGB"),
        ("a.bmp", "P"),
        ("a.png", "RGBA"),
        ("ñ 1.JPG", "CMYK"),
        ("a.tif", "L"),
    ):
        upright.convert(mode).save(tmp_path / name)
    Image.fromarray(np.asarray(upright.convert("L"), np.uint16) * 257).save(tmp_path / "16-bit.png")
    found = rows("plates", *tmp_path.iterdir(), *NO_DETECTOR)
    assert {row["file"]: texts(row) for row in found} == {
        str(path): ["KT482HX"] for path in tmp_path.iterdir()
    }


@pytest.mark.parametrize("size", [(1, 1), (4000, 2), (2, 4000)])
def test_picture_of_any_shape_is_taken(tmp_path, size):
    Image.new("RGB", size).save(tmp_path / "a.png")
    assert texts(*rows("plates", tmp_path / "a.png")) == []


def test_bad_files_are_named_with_the_cause_and_the_others_are_read(tmp_path):
    picture(Car("KT482HX", {0: 260})).save(tmp_path / "good.jpg")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("hello")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:3000])
    (tmp_path / "folder.jpg").mkdir()
    causes = {
        "missing": "No such file",
        "empty": "empty",
        "text": "not a picture",
        "cut": "truncated",
        "folder": "directory",
    }
    result = roadmesh(
        "plates", *(f"{n}.jpg" for n in (*causes, "good")), *NO_DETECTOR, "--json", cwd=tmp_path
    )
    assert result.returncode == 1 and texts(json.loads(result.stdout)) == ["KT482HX"]
    for line, (name, cause) in zip(result.stderr.splitlines(), causes.items(), strict=True):
        assert cause in line.partition(f"{name}.jpg: ")[2]


def test_real_photographs_are_read():
    shared("plates")
    right = plates.run(quick=True)
    # This is every third, and int8 differs between processors, which moves a photograph or two.
    assert right["key_eu"] >= 0.89 and right["key_br"] >= 0.85 and right["key_us"] >= 0.74


def test_table_shows_the_plate_and_its_box(tmp_path):
    picture(Car("KT482HX", {0: 60})).save(tmp_path / "one.png")
    result = roadmesh("plates", tmp_path / "one.png", *NO_DETECTOR)
    assert result.returncode == 0, result.stderr
    assert re.search(r"KT482HX.* \d+; \d+; \d+; \d+", result.stdout)
