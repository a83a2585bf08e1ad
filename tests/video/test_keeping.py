"""From ingest's spool to storage."""

import threading
import time
from functools import partial
from itertools import count

import pytest

from roadmesh.config.storage import Storage
from roadmesh.domain.errors import NotFoundError, UnavailableError
from roadmesh.domain.period import ALWAYS
from roadmesh.ingest import spool as spooling
from roadmesh.ingest.segments import RecordingSource, described
from roadmesh.ingest.spool import Spool, SpoolFullError
from roadmesh.runtime.health import Health
from roadmesh.storage import Blobs
from roadmesh.video import reader, sources, upkeep
from roadmesh.video.keeper import Keeper
from roadmesh.video.vault import Vault
from tests.stores import sighting
from tests.video.rig import Site, at, between, numbered, packets, planned, shown

KEEPING = {"video": {"piece_s": 4, "keep_days": 1}}


class KilledError(BaseException):
    pass


@pytest.fixture
def site(site):
    return Site(site.store, site.folder, **KEEPING)


def spool_of(site, limit_bytes=10**8):
    spool = Spool(site.folder / "data", limit_bytes)
    spool.unkept.wanted = lambda camera: camera == "gate"
    return spool


def keeper_of(site, spool):
    return Keeper(spool.unkept, Vault(site.store.shelves, site.config), threading.Event())


def live_segments(film):
    for record in RecordingSource(planned(film)).read(0):
        if record.value.packets:
            record.value.origin.name = ""
            yield record.value


def kept_packets(site):
    kept = sources.of_period(site.store, site.config, "gate", ALWAYS)
    return [packet.data for source in kept for record in source.read(0) for packet in record.value.packets]


def test_live_video_is_kept_in_pieces_whether_or_not_analysis_is_done_with_it(site, film):
    with spool_of(site) as spool:
        feed, other, keeper = spool.live("gate"), spool.live("yard"), keeper_of(site, spool)
        for segment in live_segments(film):
            feed.add(segment)
            other.add(segment)
            spool.trim(2**62)
            keeper.keep_up()
        assert len(site.objects()) == 9
        feed.end()
        keeper.keep_up()
        assert (spool.unkept.waiting(), spool.unkept.used_bytes) == ([], 0)
    assert len(site.objects()) == 10 and kept_packets(site) == packets(film)
    assert [(one.camera, one.recording, one.from_ms, one.to_ms) for one in site.listed()] == [
        ("gate", "", at(0), at(39.901))
    ]


def test_a_files_sighting_is_never_given_the_cameras_live_video(site, film):
    with spool_of(site) as spool:
        feed = spool.live("gate")
        for segment in live_segments(film):
            segment.origin.recording = "connection"
            feed.add(segment)
        feed.end()
        keeper_of(site, spool).keep_up()
    site.store.put([sighting("live", time_ms=at(21), recording="connection", offset_ms=21_000)])
    site.see(planned(film)[0], 21, id="filed")
    [(clip, file)], _ = site.clips(sighting_id="live")
    assert shown(file)[clip.moment_offset_ms // 100] == 210
    with pytest.raises(NotFoundError, match="was never kept"):
        site.clips(sighting_id="filed")


def test_live_video_expires_piece_by_piece(site, film, monkeypatch):
    began_us = time.time_ns() // 1000
    with spool_of(site) as spool:
        feed = spool.live("gate")
        for segment in live_segments(film):
            later_us = (segment.time_ms - at(0)) * 60_000
            monkeypatch.setattr(spooling, "_now_us", partial(int, began_us + later_us))
            feed.add(segment)
        feed.end()
        keeper_of(site, spool).keep_up()
    for minutes, left in ((-1, 10), (10, 7), (30, 2), (40, 0)):
        for module in (reader, upkeep):
            monkeypatch.setattr(module, "now_ms", partial(int, began_us // 1000 + (1440 + minutes) * 60_000))
        upkeep.sweep(site.store, site.config)
        assert len(site.objects()) == left
        assert [one.from_ms for one in site.listed()] == [at(40 - 4 * left)] * bool(left)


def test_a_kill_at_any_write_loses_and_doubles_nothing(site, tmp_path, monkeypatch):
    """Each life has one more write than the last, so it dies before each step of keeping in turn."""
    stream = planned(*(numbered(tmp_path / f"{n}.mp4", 10, first=100 * n) for n in range(2)))
    with spool_of(site) as spool:
        feed, files = (
            spool.recordings("gate", [one.id for one in stream], "c"),
            {r.id: described(r) for r in stream},
        )
        for record in RecordingSource(stream).read(0):
            feed.add(record.value, record.offset, files.get(record.value.origin.recording))
    shelves, left = type(site.store.shelves), [0]

    def mortal(write):
        def dying(*arguments):
            left[0] -= 1
            if left[0] < 0:
                raise KilledError
            return write(*arguments)

        return dying

    for owner, name in ((Blobs, "put"), (shelves, "put"), (shelves, "swap"), (type(spool.unkept), "trim")):
        monkeypatch.setattr(owner, name, mortal(getattr(owner, name)))
    for life in count():
        left[0] = life % 8
        with spool_of(site) as spool:
            try:
                keeper_of(site, spool).keep_up()
                break
            except KilledError:
                assert life < 200

    assert life > 8 and len(site.objects()) == 6
    assert kept_packets(site) == [one for recording in stream for one in packets(recording.path)]
    assert [(one.whole, one.sha256) for one in site.listed()] == [
        (True, file.sha256) for file in files.values()
    ]
    assert [one.stream for one in sources.of_recordings(site.store, site.config, list(files))] == [
        feed.stream
    ]


def test_an_outage_of_the_storage_holds_up_no_camera_and_what_had_no_room_is_a_gap(site, film):
    blocked, health = site.folder / "shared", Health()
    blocked.write_text("a file where the folder should be")
    site = Site(site.store, site.folder, storage=Storage(url=str(blocked)), **KEEPING)
    segments = list(live_segments(film))
    with spool_of(site, sum(one.ByteSize() for one in segments[:20])) as spool:
        feed, keeper = spool.live("gate"), keeper_of(site, spool)
        for segment in segments:
            if segment.time_ms == at(20):
                assert "is not being kept" in health.notices()["kept video"] and not health.faults()
                blocked.unlink()
                keeper.tend(health)
            feed.add(segment)
            spool.trim(2**62)
            keeper.tend(health)
        feed.end()
        keeper.tend(health)
    found, notes = site.clips(camera="gate", period=between(0, 40))
    assert [min(shown(file).values()) for _, file in found] == [0, 200] and max(
        shown(found[1][1]).values()
    ) == 399
    assert len(notes) == 1 and "to 2026-03-01T12:00:20.000Z" in notes[0] and not health.notices()


def test_a_sender_of_files_waits_for_room_to_keep_them(site, film):
    with spool_of(site, 3000) as spool, pytest.raises(SpoolFullError, match="waits to be kept"):
        feed = spool.recordings("gate", ["r"], "c")
        for number, segment in enumerate(live_segments(film)):
            feed.add(segment, number)
            spool.trim(2**62)


def test_files_are_kept_whole_through_a_spool_that_has_no_room_for_a_piece(site, tmp_path):
    stream = planned(*(numbered(tmp_path / f"{n}.mp4", 6, first=100 * n) for n in range(2)))
    records, ids = list(RecordingSource(stream).read(0)), [one.id for one in stream]
    with spool_of(site, 2 * max(record.value.ByteSize() for record in records)) as spool:
        feed, keeper = spool.recordings("gate", ids, "c"), keeper_of(site, spool)
        for record in records:
            feed.add(record.value, record.offset)
            spool.trim(2**62)
            keeper.keep_up()
    assert kept_packets(site) == [one for recording in stream for one in packets(recording.path)]
    assert [one.whole for one in site.listed()] == [True, True]


def test_near_the_disks_reserve_nothing_more_is_kept(site, film):
    short = Site(site.store, site.folder, ingest={"reserve_mb": 10**12}, **KEEPING)
    with spool_of(short) as spool:
        with pytest.raises(UnavailableError, match="twice its reserve"):
            keeper_of(short, spool).keep_up()
        spool.live("gate").add(next(live_segments(film)))
        assert spool.used_bytes and not spool.unkept.used_bytes
    with pytest.raises(UnavailableError, match="twice its reserve"):
        short.keep(film)
    assert short.objects() == []
