import csv

import pytest

from roadmesh.control.lists import MAX_ROWS, parse_headings, read_list
from roadmesh.domain.errors import InputError
from tests.support import shared


def read(folder, text, *headings, **options):
    path, rejected = folder / "cameras.csv", {}
    path.write_text(text)
    return read_list(path, rejected.__setitem__, parse_headings(headings), **options), rejected


def brief(cameras):
    return [(camera.id, camera.position.lat, camera.position.lon) for camera in cameras.values()]


@pytest.mark.parametrize(
    ("city", "columns", "paused"),
    [
        ("austin", ("Camera ID", "Latitude", "Longitude"), 99),
        ("calgary", ("CAMERA_LOCATION", "latitude", "longitude"), 0),
    ],
)
def test_real_list_gives_every_camera(city, columns, paused):
    path, (name, lat, lon) = shared(f"city/{city}_traffic_cameras.csv"), columns
    cameras = read_list(path, lambda *row: pytest.fail(str(row)), {})
    with path.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert brief(cameras) == [(" ".join(r[name].split()), float(r[lat]), float(r[lon])) for r in rows]
    assert all(camera.name and not camera.url for camera in cameras.values())
    assert sum(camera.paused for camera in cameras.values()) == paused


@pytest.mark.parametrize(
    "text",
    [
        "Longitude;Latitude;Camera No.;Name\n-0,12;51,5;Gate;North gate",
        'cameraLocation,Location 1\nGate,"1 Main St\n(51.5, -0.12)"',
        "Camera,Camera Location,Point\nGate (http://127.0.0.1/1.jpg),North gate,POINT (-0.12 51.5)",
        'Intersection,Location\nGate,"(51.5, -0.12)"',
        "Location,lat,lng\nGate,51.5,-0.12",
        "X,Y,OBJECTID,NAME\n-0.12,51.5,7,Gate",
        "X,Y,NAME,LAT,LONG\n530000,180000,Gate,51.5,-0.12",
        "name,lat,lon,the_geom\nGate,,,POINT (-0.12 51.5)",
        'Cameras of 2026\n\nid;geo_point_2d\nGate;"51.5, -0.12"',
    ],
)
def test_published_forms_give_the_same_camera(tmp_path, text):
    cameras, rejected = read(tmp_path, text)
    assert (brief(cameras), rejected) == ([("Gate", 51.5, -0.12)], {})


def test_ids_made_from_names_do_not_depend_on_the_order_of_rows(tmp_path):
    rows = ["Gate,1,2", "Gate,1,3", "Yard,1,4", ",1,5"]
    forwards, backwards = (read(tmp_path, "\n".join(["name,lat,lon", *r]))[0] for r in (rows, rows[::-1]))
    assert brief(forwards) == brief(backwards)[::-1]
    assert [c.id for c in forwards.values()] == [
        *("Gate 1.00000,2.00000", "Gate 1.00000,3.00000", "Yard", "1.00000,5.00000")
    ]


def test_id_saved_as_a_decimal_and_a_long_description_are_taken(tmp_path):
    [camera] = read(tmp_path, f"id,description,lat,lon\n12.0,{'a' * 300},1,2")[0].values()
    assert (camera.id, camera.name) == ("12", "a" * 150)


def test_bad_rows_are_listed_by_line_and_the_rest_are_read(tmp_path):
    rows = ["a,1,2", "b,,", "c,0,0", "d,95,2", "a,3,4", ",1,2", "e,rtsp://u:hunter2@127.0.0.1,2", "f,1,2,3"]
    cameras, rejected = read(tmp_path, "\n".join(["id,lat,lon", *rows]))
    assert brief(cameras) == [("a", 1, 2)]
    causes = ["no position", "0,0", "latitude 95", "already on line 2", "no id", "decimal degrees", "4 cells"]
    assert [cause in rejected[line] for line, cause in enumerate(causes, 3)] == [True] * 7, rejected
    assert "hunter2" not in str(rejected)


def test_camera_that_is_not_in_service_is_paused(tmp_path):
    on, off = ["TURNED_ON", "Active", "", "N/A", "yes"], ["TURNED_OFF", "Out of service", "Inactive", "FALSE"]
    rows = [f"{number},1,2,{status}" for number, status in enumerate(on + off)]
    cameras, _ = read(tmp_path, "\n".join(["id,lat,lon,Status", *rows]))
    assert [camera.paused for camera in cameras.values()] == [False] * len(on) + [True] * len(off)


def test_addresses_are_taken_only_when_asked_for(tmp_path):
    text = "id,lat,lon,url\na,1,2,rtsp://127.0.0.1/a"
    assert not read(tmp_path, text)[0][2].HasField("url")
    assert read(tmp_path, text, with_urls=True)[0][2].url == "rtsp://127.0.0.1/a"


def test_headings_can_be_named(tmp_path):
    text = "id,Nummer,Breite,Länge\n1,Gate,51.5,-0.12"
    with pytest.raises(InputError, match="no column for lat, lon"):
        read(tmp_path, text)
    assert brief(read(tmp_path, text, "id=Nummer", "lat=Breite", "lon=Länge")[0]) == [("Gate", 51.5, -0.12)]


def test_list_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="at most 20,000"):
        read(tmp_path, "lat,lon\n" + "0,0\n" * (MAX_ROWS + 1))
