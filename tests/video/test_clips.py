"""Clips are the camera's own packets, around the right moment."""

import io
import struct

import av
import pytest

from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.v1.privacy_pb2 import AmendRequest
from roadmesh.v1.query_pb2 import Period
from roadmesh.v1.video_pb2 import RemoveVideoRequest
from roadmesh.video import clips
from roadmesh.watch.alerts.raiser import Raiser
from tests.stores import sighting
from tests.video.rig import at, between, numbered, packets, shown
from tests.watch.alerts.rig import alert


@pytest.mark.parametrize(
    ("name", "codec", "suffix"),
    [
        ("a.mp4", "libx264", "mp4"),
        ("a.mkv", "libx264", "mp4"),
        ("a.mp4", "libx265", "mp4"),
        ("a.webm", "libvpx", "webm"),
        ("a.mp4", "libvpx-vp9", "webm"),
        ("a.mp4", "mpeg4", "mp4"),
        ("a.avi", "rawvideo", "avi"),
        ("a.avi", "mjpeg", "avi"),
        ("a.avi", "libx264", "avi"),
        ("a.mov", "mjpeg", "mkv"),
        ("a.wmv", "wmv2", "avi"),
    ],
)
def test_a_clip_has_the_sources_own_packets(site, tmp_path, name, codec, suffix):
    source = numbered(tmp_path / name, 14, codec)
    site.see(site.keep(source), 7.3)

    [(clip, file)], notes = site.clips(sighting_id="a", before_s=1, after_s=1)

    own, first = packets(file), (clip.from_ms - at(0)) // 100
    assert (clip.suffix, clip.re_encoded, notes) == (suffix, False, [])
    whole = packets(source)
    start = next(i for i in range(len(whole)) if whole[i] == own[0] and whole[i + 10] in own)
    # HEVC's open GOP has frames after its key frame that are shown before it, and those are left out.
    assert own == [whole[start], *whole[start + 1 :][whole[start + 1 :].index(own[1]) :]][: len(own)]
    assert 40 <= first <= 63 and clip.moment_offset_ms == 7300 - first * 100
    assert set(range(first, 104)) <= set(shown(file).values())
    if suffix != "avi":
        assert all(number == first + tenth for tenth, number in shown(file).items())


def test_a_transport_stream_gives_the_same_pictures(site, tmp_path):
    site.keep(numbered(tmp_path / "a.ts", 10))
    [(clip, file)], _ = site.clips(camera="gate", period=between(4, 6))
    assert clip.suffix == "mp4"
    assert list(shown(file).items())[:20] == list(enumerate(range(40, 60)))


def test_the_container_states_the_pictures_size(site, film):
    """Players that go by it would stretch the picture."""
    site.keep(film)
    [(_, file)], _ = site.clips(camera="gate", period=between(0, 2))
    assert struct.unpack_from(">HH", file, file.rindex(b"avc1") + 28) == (160, 96)


def test_a_turned_video_stays_upright(site, tmp_path):
    site.keep(numbered(tmp_path / "a.mp4", 4, rotation_deg=90))
    [(_, file)], _ = site.clips(camera="gate", period=between(0, 2))
    with av.open(io.BytesIO(file)) as container:
        assert next(container.decode(video=0)).rotation == 90


def test_a_clip_runs_on_into_the_next_file_but_not_into_another_upload(site, tmp_path):
    parts = [numbered(tmp_path / f"{n}.mp4", 10, first=100 * n) for n in range(2)]
    site.keep(numbered(tmp_path / "other street.mp4", 20, first=500))
    site.see(site.keep(*parts), 9)
    [(_, file)], _ = site.clips(sighting_id="a", before_s=1, after_s=1)
    assert list(shown(file).values())[:41] == list(range(80, 121))


def test_video_that_is_still_to_come_is_not_called_missing(site, film):
    recording = site.keep(film, start_ms=now_ms() - 40_000)
    site.video.RemoveVideo(
        RemoveVideoRequest(camera="gate", period=Period(from_ms=recording.start_ms + 33_000))
    )
    site.see(recording, 30)
    assert "try again shortly" in site.clips(sighting_id="a")[1][0]


def test_a_sighting_that_was_moved_in_time_still_finds_its_video(site, film):
    recording = site.keep(film)
    site.see(recording, 21)
    site.privacy.Amend(AmendRequest(recording=recording.id, shift_ms=3_600_000))
    [(clip, file)], _ = site.clips(sighting_id="a")
    assert clip.moment_ms == at(3621) == clip.from_ms + clip.moment_offset_ms
    assert shown(file)[clip.moment_offset_ms // 100] == 210


def test_an_alerts_clip_begins_before_it(site, film):
    recording = site.keep(film)
    Raiser(site.store, site.config).add_all(
        [(alert("x", camera="gate", time_ms=at(13), recording=recording.id), [])]
    )
    [(clip, file)], _ = site.clips(alert_id="x")
    assert (shown(file)[0], shown(file)[clip.moment_offset_ms // 100]) == (80, 130)


@pytest.mark.parametrize(("playable", "suffix"), [(["h264", "vp8"], "mp4"), (["vp8"], "webm")])
def test_a_player_without_the_codec_gets_a_copy_with_the_same_times(site, tmp_path, playable, suffix):
    site.see(site.keep(numbered(tmp_path / "a.mp4", 8, "mpeg4")), 5, 0)
    [(clip, file)], _ = site.clips(sighting_id="a", before_s=1, after_s=1, playable=playable)
    assert (clip.re_encoded, clip.suffix, clip.codec) == (True, suffix, "mpeg4")
    assert shown(file)[clip.moment_offset_ms // 100] == 50


def test_a_long_period_comes_in_files_that_lose_no_packet(site, film, monkeypatch):
    monkeypatch.setattr(clips, "MOST_BYTES", film.stat().st_size // 4)
    site.keep(film)
    found, notes = site.clips(camera="gate", period=between(0, 40))
    assert len(found) > 2 and notes == []
    assert [one for _, file in found for one in packets(file)] == packets(film)


def test_a_damaged_object_is_left_out_and_named(site, film):
    site.keep(film)
    (site.folder / "data/kept" / site.objects()[2]).write_bytes(b"other")
    found, notes = site.clips(camera="gate", period=between(4, 16))
    assert [min(shown(file).values()) for _, file in found] == [40, 120]
    assert "12:00:08.000Z is missing: it has been damaged or changed" in notes[0]


def test_where_there_is_no_video_it_says_why(site, film):
    site.store.put([sighting("row", lineage=""), sighting("seen", camera="yard")])
    site.keep(film)
    for asked, cause in (
        ({"sighting_id": "row"}, "imported"),
        ({"sighting_id": "seen"}, "'yard' does not keep its video"),
        ({"sighting_id": "nobody"}, "there is no sighting"),
        ({"alert_id": "nothing"}, "there is no alert"),
        ({"camera": "gate", "period": between(50, 60)}, "no video is kept"),
    ):
        with pytest.raises(NotFoundError, match=cause):
            site.clips(**asked)


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"camera": "gate"},
        {"camera": "gate", "period": between(0, 7 * 3600)},
        {"camera": "gate", "period": between(0, 600), "playable": ["vp8"]},
        {"sighting_id": "a", "before_s": float("nan")},
        {"sighting_id": "a", "after_s": -1},
    ],
)
def test_a_request_past_the_limits_is_refused(site, asked):
    with pytest.raises(InputError) as raised:
        site.clips(**asked)
    assert not isinstance(raised.value, NotFoundError)
