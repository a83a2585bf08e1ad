"""`roadmesh similar`, with photos and clips."""

import csv
import json
from contextvars import Context

import pytest
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.embedded import pictured
from roadmesh.inference.models import Models
from roadmesh.store import open_store
from tests.reid.rig import crop, see
from tests.scenes import BLUE, film, passing
from tests.stores import sighting
from tests.support import shared


@pytest.fixture
def similar(tmp_path, monkeypatch, default_models):
    monkeypatch.setattr(Models, "appearance", default_models.appearance)
    (config := tmp_path / "site.yaml").write_text("{data: data, detector: background}")

    def run(*args):
        result = Context().run(
            CliRunner().invoke, app, ["similar", *map(str, args), "--config", str(config), "--json"]
        )
        return [json.loads(line) for line in result.stdout.splitlines()], result.exception

    return run


def test_user_picks_a_clips_vehicle_and_finds_it(tmp_path, similar):
    cars = [passing("KT41RED", 1, 2), passing(None, 3.2, 2, paint=BLUE, lettering="PIZZA")]
    clip = film(tmp_path / "clip.mp4", cars, 5.4)
    listed, error = similar(clip, "--crops", tmp_path / "seen")
    assert "choose one with --vehicle" in str(error)
    assert [(row["vehicle"], row["plate"]) for row in listed] == [(1, "KT41RED"), (2, None)]
    with open_store(Config(data=tmp_path / "data")) as store:
        assert store.get("any") is None and not store.cells(0, 2**62, None), "nothing of the clip is stored"
        for number in (1, 2):
            jpeg = (tmp_path / f"seen/vehicle-{number}.jpg").read_bytes()
            store.put([sighting(f"car{number}", plate=None)], {f"car{number}": jpeg})
    found, error = similar(clip, "--vehicle", 2, "--at", "51.5,-0.12", "--time", "1970-01-01T00:01:00Z")
    assert [(row["candidate"], row["id"]) for row in found] == [(1, "car2"), (2, "car1")], error
    assert found[0]["gap_s"] == pytest.approx(1 - 60 - listed[1]["offset_s"], abs=0.1)


def test_candidates_are_named_so_in_files_too(tmp_path, similar):
    with open_store(Config(data=tmp_path / "data")) as store:
        see(store, "subject", 1)
        see(store, "again", 1, 1, camera="=cmd")
    assert similar("subject", "--export", tmp_path / "out.csv", "--crops", tmp_path / "out") == ([], None)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["candidate"], row["id"], row["camera"]) == ("1", "again", "'=cmd")
    assert (tmp_path / "out/candidate-1.jpg").read_bytes() == crop(1, 1)
    found, _ = similar(tmp_path / "out/candidate-1.jpg", "--whole")
    assert [row["id"] for row in found] == ["again", "subject"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["missing.jpg"], "missing.jpg: No such file"),
        (["."], "Is a directory"),
        (["empty"], "empty: the file is empty"),
        (["notes"], "notes: not a photo"),
        (["id", "--vehicle", 1], "no such file"),
        (["empty", "--at", "1,2"], "--at and --time go together"),
        (["id", "--export", "route.gpx"], "only to a *.csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, monkeypatch, similar, args, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").touch()
    (tmp_path / "notes").write_text("some words")
    _, error = similar(*args)
    assert isinstance(error, InputError) and cause in str(error)


def test_long_clip_is_refused(tmp_path, monkeypatch, similar):
    monkeypatch.setattr(pictured, "MAX_CLIP_S", 1)
    assert "may be 1 s long" in str(similar(film(tmp_path / "long.mp4", [], 2))[1])


def test_photos_vehicles_come_largest_first_with_their_plates_and_without_people(default_models):
    def vehicles(name):
        return pictured.vehicles_in(shared(name).read_bytes(), Config(), default_models)

    street = vehicles("detection/images/coco-val-000000001584.jpg")
    sizes = [one.box.width * one.box.height for one in street]
    assert len(street) > 1 and sizes == sorted(sizes, reverse=True)
    assert {one.label for one in street} <= {"bus", "car", "truck"}
    assert vehicles("plates/eu/eu3.jpg")[0].plate == "FWE50"
