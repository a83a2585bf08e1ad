"""The command, with real models and plug-ins."""

import csv
import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from roadmesh.cli.main import app
from roadmesh.domain.errors import InputError
from roadmesh.evaluate.labels import read_labels
from tests.plugins.installing import faulty_plugins  # noqa: F401
from tests.scenes import film, passing
from tests.support import shared

FILTERED = """
name: filtered
nodes:
  decode:
  detect: {inputs: [decode]}
  filter: {inputs: [detect]}
"""
COUNTING = f"{FILTERED}  track: {{inputs: [filter]}}\n  recognize: {{inputs: [decode, filter, track]}}\n"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", [passing("KL482MN", 2)], 6)


def evaluate(folder, grid, labels, pipeline=FILTERED):
    for name, text in {"grid": f"labels: labels.csv\n{grid}", "own": pipeline}.items():
        (folder / f"{name}.yaml").write_text(text)
    (folder / "labels.csv").write_text(labels)
    arguments = [folder / "grid.yaml", "--out", folder / "out", "--data", folder / "data", "--json"]
    result = CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()], result.exit_code


def test_a_grid_over_video_gives_a_table_and_a_plot_and_stores_nothing(tmp_path, clip):
    grid = "pipelines: vehicles, own.yaml\nvary: {detector: background, filter.min_width_px: [0, 5000]}"
    rows, status = evaluate(tmp_path, grid, f"video,plate\n{clip},KL 482 MN\n{clip},UNSEEN1\n", COUNTING)
    assert status == 0
    assert [
        (r["pipeline"], r["filter.min_width_px"], r["plate_precision"], r["plate_recall"]) for r in rows
    ] == [
        ("vehicles", None, 1, 0.5),
        ("filtered", "0", 1, 0.5),
        ("filtered", "5000", 0, 0),
    ]
    assert all(row["times_real_time"] > 0 for row in rows)
    with (tmp_path / "out/results.csv").open(encoding="utf-8-sig") as file:
        assert [row["plate_f1"] for row in csv.DictReader(file)] == ["0.6667", "0.6667", "0.0"]
    assert Image.open(tmp_path / "out/plot.png").width > 600
    assert not (tmp_path / "data").exists()


def test_vehicles_are_counted(tmp_path, clip):
    [row], _ = evaluate(tmp_path, "vary: {detector: background}", f"file,vehicles\n{clip},2\n")
    assert (row["counted"], row["count_accuracy"]) == (1, 0.5)


def test_boxes_in_photographs_are_scored_and_a_variant_that_fails_stops_no_other(tmp_path):
    folder = shared("detection")
    header, *lines = (folder / "labels.csv").read_text().splitlines()
    labels = "\n".join([header, *(line for line in lines if line.startswith("kitti-000008"))])
    grid = f"files: {folder}/images\npipelines: own.yaml\n"
    grid += "vary: {detect.model: [background, null], filter.labels: [car, bus]}"
    rows, status = evaluate(tmp_path, grid, labels)
    assert status == 1
    assert all("needs video" in row["failure"] and not row["best"] for row in rows[:2])
    assert rows[2]["average_precision"] > 0.6 and rows[3]["average_precision"] == 0


def test_plates_in_photographs_are_scored(tmp_path):
    labels = "file,plate\neu/eu11.jpg,BS47040\neu/eu2.jpg,WRONG1\n"
    [row], _ = evaluate(tmp_path, f"files: {shared('plates')}", labels)
    assert row["plate_accuracy"] == 0.5


@pytest.mark.usefixtures("faulty_plugins")
def test_a_plug_in_can_be_the_detector(tmp_path):
    picture = Image.new("RGB", (320, 240))
    picture.paste("white", (40, 60, 140, 130))
    picture.save(tmp_path / "a.png")
    pipeline = "name: own\nnodes:\n  decode:\n  bright: {inputs: [decode]}\n"
    [row], _ = evaluate(
        tmp_path, "pipelines: own.yaml", "file,x,y,width,height\na.png,40,60,100,70", pipeline
    )
    assert row["average_precision"] == 1


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("vary: {sample_fsp: [1]}", "unknown key 'sample_fsp'; did you mean sample_fps"),
        ("vary: {sample_fps: [2, 500]}", "vary.sample_fps: '500' should be less"),
        ("vary: {decode.sample_fps: [fast]}", "node decode: parameter sample_fps: 'fast'"),
        ("vary: {sample_fps: []}", "at least 1 item"),
        (f"vary: {{sample_fps: {[*range(1, 16)]}, decode.sample_fps: {[*range(1, 16)]}}}", "this has 225"),
        ("vary: &loop {detector: [*loop]}", "at most 10,000 values"),
        ("pipelines: own.yaml", "pipeline filtered gives no sightings"),
        ("pipelines: [vehicles, vehicles]", "the same name"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(tmp_path, clip, grid, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(tmp_path, grid, f"file,vehicles\n{clip},1\n")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("file,plate\nlost.jpg,A1", "line 2: there is no file"),
        ("file,plate\na.jpg,A1\nb.mp4,B2", "line 3: .* mix pictures and video"),
        ("file,vehicles\nb.mp4,2.5", "'2.5' is not a number of vehicles"),
        ("file,vehicles\na.jpg,2", "pictures are labelled with boxes or plates"),
        ("file,x,y,width,height\na.jpg,1,2,-3,4", "above 0"),
        ("file,x,y,width,height\na.jpg,,,,", "nothing to score"),
        ("file,colour\na.jpg,red", "the header must name"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(tmp_path, labels, cause):
    for name, text in {"a.jpg": "", "b.mp4": "", "labels.csv": labels}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "labels.csv", tmp_path)
