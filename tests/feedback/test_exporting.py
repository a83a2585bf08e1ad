import json
from dataclasses import astuple

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.evaluate.labels import read_labels
from roadmesh.feedback.unpacking import unpack
from roadmesh.plugins import TrainingSet
from roadmesh.store import open_store
from roadmesh.store.cutting import decoded
from roadmesh.v1 import feedback_pb2 as pb
from tests.feedback.rig import CROP, feedback_on
from tests.plugins.commands import rows as command
from tests.stores import sighting
from tests.video.rig import Site, number_in, numbered


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A data folder with feedback that was given by the commands, and its export."""
    folder = tmp_path_factory.mktemp("site")
    with open_store(Config(data=folder)) as store:
        store.put(
            [sighting(id, label="car") for id in ("a", "../b", "c", "bare")],
            dict.fromkeys(("a", "../b", "c"), CROP),
        )

    def feedback(*args):
        return command("feedback", *args, "--data", folder)

    feedback("correct", "a", "--plate", "MÜ 12", "--type", "bus", "--box", "0.5,0,0.5,1", "--reason", "why")
    feedback("correct", "bare", "--plate", "X1")
    feedback("undo", feedback("correct", "c", "--color", "red")[0]["id"])
    feedback("reject", "a", "../b")
    return feedback, feedback("export", folder / "set")[0], folder / "set"


def test_commands_list_the_history(site):
    feedback, *_ = site
    assert [(row["kind"], row["state"]) for row in feedback("list")][:2] == [
        ("verdict", "standing"),
        ("color", "undone"),
    ]
    assert [row["after"] for row in feedback("list", "a")] == ["different", "0.5,0,0.5,1", "bus", "MÜ 12"]
    assert feedback("list", "--to", "2020-01-01T00:00Z") == feedback("list", "a", "--user", "nobody") == []


def test_export_has_what_stands_and_has_a_picture(site):
    _, counts, folder = site
    assert counts == {
        "folder": str(folder),
        "sightings": 2,
        "plates": 1,
        "attributes": 1,
        "pairs": 1,
        "boxes": 1,
    }
    found = TrainingSet(folder)
    [plate], [attribute], [pair], [boxed] = found.plates(), found.attributes(), found.pairs(), found.boxes()
    assert (astuple(plate)[1:], astuple(attribute)[1:]) == (("MÜ 12", "AB 123"), ("label", "bus", "car"))
    assert decoded(plate.image.read_bytes()).shape == (60, 50, 3)
    assert (pair.first.read_bytes(), pair.first.parent, pair.second, pair.same) == (
        CROP,
        folder / "images",
        plate.image,
        False,
    )
    assert (boxed.image.read_bytes(), boxed.label, boxed.box) == (CROP, "bus", (50, 0, 50, 60))
    assert folder.stat().st_mode & 0o077 == 0


def test_evaluate_reads_the_exported_labels(site):
    *_, folder = site
    [plates], [boxes] = (
        read_labels(folder / name, folder).files.values() for name in ("plates.csv", "boxes.csv")
    )
    assert (plates.plates, boxes.boxes) == (["MÜ12"], [(50, 0, 100, 60)])


def test_box_on_a_kept_frame_keeps_only_its_surroundings(tmp_path):
    with open_store(Config(data=tmp_path / "data")) as store:
        video = Site(store, tmp_path)
        seen = video.see(video.keep(numbered(tmp_path / "gate.mp4", seconds=4)), from_s=1)
        service, frame_ms = feedback_on(store, tmp_path / "data"), seen.time_ms + 500
        box = pb.PictureBox(x=0.25, y=0, width=0.25, height=0.5, frame_ms=frame_ms)
        service.correct(plate="XY 9", box=box)
        picture = service.GetPicture(pb.GetPictureRequest(sighting_id="a", frame_ms=frame_ms))
        unpack(tmp_path / "set", lambda: service.ExportTrainingSet(pb.ExportTrainingSetRequest()))
    frame, found = decoded(picture.jpeg), TrainingSet(tmp_path / "set")
    assert (number_in(frame), picture.box) == (15, box)
    [boxed], rows, columns = found.boxes(), frame.shape[0] // 2, frame.shape[1] // 4
    assert boxed.box == (columns // 4, 0, columns, rows)
    assert decoded(boxed.image.read_bytes()).shape[:2] == (rows * 1.25, columns * 1.5)
    assert found.plates()[0].image.read_bytes() == b"crop"


def test_export_never_writes_over_a_folder(site):
    feedback, _, folder = site
    for target, message in [(folder, "exists"), (folder / "no" / "such", "cannot be written")]:
        with pytest.raises(InputError, match=message):
            feedback("export", target)


def test_reader_takes_an_edited_file_and_names_a_broken_one(tmp_path):
    with pytest.raises(InputError, match="feedback export"):
        TrainingSet(tmp_path)
    (tmp_path / "set.json").write_text(json.dumps({"format": 1}))
    line = json.dumps({"first": "a.jpg", "second": "b.jpg", "same": True})
    (tmp_path / "pairs.jsonl").write_text(f"\ufeff{line}\r\n\r\n")
    (tmp_path / "plates.jsonl").write_text("\n{}")
    assert TrainingSet(tmp_path).pairs() == [TrainingSet.Pair(tmp_path / "a.jpg", tmp_path / "b.jpg", True)]
    with pytest.raises(InputError, match=r"plates\.jsonl, line 2"):
        TrainingSet(tmp_path).plates()
