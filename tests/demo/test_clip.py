from zoneinfo import ZoneInfo

import av
import pytest

from roadmesh.demo.clip import plan_clip
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.times import format_time
from tests.ingest.footage import NOON_MS, made_at, northwards, srt, video, write
from tests.support import refusal, roadmesh, rows, shared

NOWHERE, NEVER, ZONE = "the position 0,0", "the start 2000-01-01T00:00:00Z", "the time zone UTC"
CUES = srt(*["[latitude: 50.0] [longitude: 8.0]"] * 2)


@pytest.mark.parametrize(
    ("name", "tags", "sidecar", "placeholders"),
    [
        ("a", made_at(0), northwards(-5, 5), ()),
        ("a", None, northwards(0, 2), ()),
        ("20260301_130000", None, northwards(0, 2), ()),
        ("a", made_at(0), None, (NOWHERE,)),
        ("a", made_at(0), northwards(900, 905), (NOWHERE,)),
        ("20260301_120000", None, None, (NOWHERE, ZONE)),
        ("20260301_120000", None, CUES, (ZONE,)),
        ("a", None, CUES, (NEVER,)),
        ("a", None, None, (NOWHERE, NEVER)),
    ],
)
def test_only_what_a_clip_lacks_is_made_up(tmp_path, name, tags, sidecar, placeholders):
    path = video(tmp_path / f"{name}.mp4", seconds=2, tags=tags)
    if sidecar:
        write(path.with_suffix(".srt" if sidecar is CUES else ".gpx"), sidecar)
    clip = plan_clip(path, None)
    start_ms = clip.recording.start_ms
    assert clip.placeholders == placeholders
    assert bool(clip.lack) == bool(placeholders)
    assert format_time(start_ms)[:16] == ("2000-01-01T00:00" if NEVER in placeholders else "2026-03-01T12:00")
    assert clip.recording.place.at(start_ms).lat == (0 if NOWHERE in placeholders else 50)


def test_a_time_in_the_name_is_read_in_the_configured_zone(tmp_path):
    clip = plan_clip(video(tmp_path / "20260301_130000.mp4", seconds=1), ZoneInfo("Europe/Berlin"))
    assert (clip.recording.start_ms, clip.placeholders) == (NOON_MS, (NOWHERE,))


def test_two_clips_of_one_name_get_a_folder_each(tmp_path):
    first, second = (plan_clip(video(tmp_path / card / "a.mp4", seconds=1), None) for card in "xy")
    assert first.folder_name != second.folder_name


def test_a_folder_is_not_a_clip(tmp_path):
    video(tmp_path / "a.mp4", seconds=1)
    with pytest.raises(InputError, match="not a regular file"):
        plan_clip(tmp_path, None)


def test_a_real_clip_gives_its_plates_trajectory_and_an_annotated_video(tmp_path):
    clip = tmp_path / "my clip.mp4"
    with av.open(shared("video/plate-uk-roundabout.mp4")) as source, av.open(clip, "w") as cut:
        stream = cut.add_stream_from_template(source.streams.video[0])
        for _, packet in zip(range(30), source.demux(video=0), strict=False):
            packet.stream = stream
            cut.mux(packet)
    config = write(tmp_path / "mine.yaml", "data: real\n")
    command = ("demo", "--video", clip, "--out", tmp_path / "out", "--config", config)

    first = roadmesh(*command)
    assert first.returncode == 0, first.stderr
    assert f"Placeholder: {NOWHERE} and {NEVER}" in first.stderr

    [again] = rows(*command)
    assert again["trajectory"] == [row | {"doubts": []} for row in again["sightings"] if row["plate"]]
    assert [plate_key(row["plate"]) for row in again["trajectory"]] == [plate_key("LS15EBC")]
    assert f"Where {again['plate']} has been" in first.stdout
    with av.open(again["annotated"]) as annotated:
        assert annotated.streams.video[0].frames == 30
    assert not (tmp_path / "real").exists()


def test_placeholders_are_kept_out_of_a_named_data_folder(tmp_path):
    clip = video(tmp_path / "a.mp4", seconds=1)
    message = refusal("demo", "--video", clip, "--out", tmp_path / "out", "--data", tmp_path / "real")
    assert "--data" in message
    assert list(tmp_path.iterdir()) == [clip]


def test_a_missing_clip_is_named_and_nothing_is_written(tmp_path):
    message = refusal("demo", "--video", tmp_path / "gone.mp4", "--out", tmp_path / "out")
    assert "gone.mp4: No such file" in message
    assert list(tmp_path.iterdir()) == []
