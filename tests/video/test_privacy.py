"""Expiry, erasure, removal, holds, masks and grants."""

import json
import time

import pytest
from pydantic import ValidationError

from roadmesh.access.audit import AuditLog
from roadmesh.access.service import AccessService
from roadmesh.config import Config
from roadmesh.control.service import ControlServicer
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError, UnavailableError
from roadmesh.privacy.retention import sweep_here, sweep_if_due
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.v1 import control_pb2, privacy_pb2
from roadmesh.v1.access_pb2 import SetGrantsRequest
from roadmesh.v1.feedback_pb2 import GetPictureRequest
from roadmesh.v1.video_pb2 import ExportCaseRequest, GetClipRequest, KeepVideoRequest, RemoveVideoRequest
from roadmesh.video import allowance, policy, reader, upkeep
from roadmesh.video.uploads import header_of
from tests.feedback.rig import feedback_on
from tests.stores import sighting
from tests.video.rig import Site, act_as, at, between, numbered, shown

DAY_MS = 86_400_000


def kept_seconds(site):
    found, _ = site.clips(camera="gate", period=between(0, 40))
    return [((clip.from_ms - at(0)) // 1000, (clip.to_ms - at(0)) // 1000 + 1) for clip, _ in found]


def test_video_that_has_expired_is_given_to_nobody_and_then_deleted(site, film, monkeypatch):
    site.see(site.keep(film), 20)
    sweep_here(site.store, site.config)
    assert len(site.objects()) == 10
    for module in (reader, upkeep):
        monkeypatch.setattr(module, "now_ms", lambda: time.time() * 1000 + 7 * DAY_MS)
    with pytest.raises(NotFoundError):
        site.clips(sighting_id="a")
    assert site.listed() == []
    sweep_here(site.store, site.config)
    assert site.objects() == [] and list((site.folder / "data/kept/video/1").iterdir()) == []


def test_erasing_a_plate_deletes_the_video_around_it_for_good(site, film):
    site.see(site.keep(film), 18)
    said = site.privacy.ErasePlate(privacy_pb2.ErasePlateRequest(plate="AB123", dry_run=True)).remains
    assert any("around 1 sighting would go" in one for one in said) and len(site.objects()) == 10

    site.privacy.ErasePlate(privacy_pb2.ErasePlateRequest(plate="AB123"))

    assert kept_seconds(site) == [(0, 12), (28, 40)] and len(site.objects()) == 6
    site.keep(film, start_ms=at(1000))
    assert len(site.objects()) == 6 and not site.listed()[0].whole


def test_old_footage_of_an_erased_plate_loses_its_video_once_it_is_analysed(site, film):
    site.privacy.ErasePlate(privacy_pb2.ErasePlateRequest(plate="AB123"))
    recording = site.keep(film)
    site.see(recording, 18)
    site.see(recording, 14, id="bystander", plate="ZZ 9")
    sweep_if_due(site.store, site.config)
    assert len(site.objects()) == 6
    with pytest.raises(NotFoundError, match="whose plate was erased"):
        site.clips(sighting_id="bystander")


def test_removing_a_recording_or_a_shifted_period_removes_its_video(site, film):
    recording = site.keep(film)
    site.see(recording, 1)
    site.see(recording, 9.5, id="b")
    site.privacy.Amend(privacy_pb2.AmendRequest(recording=recording.id, shift_ms=100_000))
    site.privacy.Amend(privacy_pb2.AmendRequest(camera="gate", period=between(109, 110), remove=True))
    assert kept_seconds(site) == [(0, 8), (12, 40)]
    site.privacy.Amend(privacy_pb2.AmendRequest(recording=recording.id, remove=True))
    assert site.objects() == []
    with pytest.raises(InputError, match="was removed by an amendment"):
        site.keep(film)


def test_a_cameras_video_goes_with_it(site, film):
    site.keep(film)
    sweep_here(site.store, site.config)
    with SqliteRegistry(site.config.data) as registry:
        control = LocalStub(ControlServicer(site.store, registry, site.config))
        control.RegisterCamera(control_pb2.RegisterCameraRequest(camera=control_pb2.Camera(id="gate")))
        control.RemoveCameras(control_pb2.RemoveCamerasRequest(ids=["gate"]))
    assert site.listed() == []
    sweep_if_due(site.store, site.config)
    assert site.objects() == []


@pytest.mark.parametrize("concealed", [{"masks": [[0, 0, 0.5, 0.5]]}, {"count_only": True}])
def test_a_camera_that_hides_anything_keeps_and_shows_no_video(site, film, concealed):
    with pytest.raises(ValidationError, match="keep_video_days"):
        Config(cameras={"gate": concealed | {"keep_video_days": 1}})
    site.see(site.keep(film), 20)
    later = Site(site.store, site.folder, cameras={"gate": concealed}, video={"keep_days": 1})
    assert (policy.keep_ms(later.config, "gate"), policy.keep_ms(later.config, "yard")) == (0, DAY_MS)
    for refused in (lambda: later.keep(film), lambda: later.clips(sighting_id="a")):
        with pytest.raises(InputError, match="raw video would show"):
            refused()
    assert later.listed() == []


def test_none_is_kept_by_default_and_none_past_retention():
    assert policy.keep_ms(Config(), "gate") == 0
    config = Config(retention_days=2, video={"keep_days": 9}, cameras={"yard": {"keep_video_days": 0}})
    assert (policy.keep_ms(config, "gate"), policy.keep_ms(config, "yard")) == (2 * DAY_MS, 0)


def test_a_private_upload_is_its_owners_alone(site, film):
    act_as("ann")
    recording = site.keep(film, private=True)
    site.see(recording, 20)
    assert len(site.listed()) == 1 and site.clips(sighting_id="a")
    act_as("bob")
    assert site.listed() == []
    for asked in ({"sighting_id": "a"}, {"camera": "gate", "period": between(0, 40)}):
        with pytest.raises(NotFoundError):
            site.clips(**asked)
    for refused in (
        lambda: site.keep(film),
        lambda: site.video.RemoveVideo(RemoveVideoRequest(camera="gate")),
        lambda: site.video.RemoveVideo(RemoveVideoRequest(recording=recording.id)),
    ):
        with pytest.raises(DeniedError):
            refused()
    act_as("ann")
    assert (
        site.video.RemoveVideo(RemoveVideoRequest(recording=recording.id)).size_bytes and not site.objects()
    )


def test_a_clip_goes_no_further_back_than_the_role_may_look(site, film):
    site.see(site.keep(film, start_ms=(start_ms := round(time.time()) * 1000 - DAY_MS)), 38, 600)
    days = 1 - 21 / 86_400
    limited = Site(site.store, site.folder, access={"lookback_days": {"consumer": days}})
    act_as("bob")
    [(clip, file)], _ = limited.clips(sighting_id="a", before_s=60)
    assert min(shown(file).values()) >= 200 and clip.from_ms >= start_ms + 20_000


def test_clips_are_audited_and_need_the_purpose_that_searches_do(site, film):
    site.see(site.keep(film), 20)
    site.clips(sighting_id="a")
    entry = next(AuditLog(site.store).newest_first())
    assert (entry.action, json.loads(entry.terms.text), entry.purpose.text) == (
        "clip",
        {"sighting_id": "a"},
        "case 7",
    )
    strict = Site(site.store, site.folder, access={"purpose_required": True})
    act_as_local_user()
    with pytest.raises(DeniedError, match="purpose"):
        strict.clips(sighting_id="a")


def test_nobody_can_take_over_what_an_admin_has_only_kept(site, film):
    header = header_of([recording := site.keep(film)], private=True)
    header.camera = "bobs"
    act_as("bob")
    with SqliteRegistry(site.config.data) as registry, pytest.raises(DeniedError, match="not yours"):
        control = LocalStub(ControlServicer(site.store, registry, site.config))
        control.RegisterCamera(control_pb2.RegisterCameraRequest(camera=control_pb2.Camera(id="gate")))
    with pytest.raises(DeniedError, match="somebody else"):
        site.video.KeepVideo(iter([KeepVideoRequest(header=header)]))
    act_as_local_user()
    access = LocalStub(AccessService(site.store, site.config, None))
    access.SetGrants(SetGrantsRequest(recording=recording.id, private=True))
    act_as("bob")
    assert site.listed() == []


def test_a_cameras_owner_cannot_amend_away_video_that_is_hidden_from_them(site, film):
    act_as("ann")
    site.see(site.keep(film), 20)
    access = LocalStub(AccessService(site.store, site.config, None))
    access.SetGrants(SetGrantsRequest(camera="gate", add_users=["key:bob"]))
    act_as("key:bob")
    site.keep(numbered(site.folder / "own.mp4", seconds=2), private=True, start_ms=at(100))
    act_as("ann")
    with pytest.raises(DeniedError, match="private recording"):
        site.privacy.Amend(privacy_pb2.AmendRequest(camera="gate", period=between(0, 200), remove=True))
    site.privacy.Amend(privacy_pb2.AmendRequest(camera="gate", period=between(0, 100), remove=True))


def test_a_connection_of_live_video_is_hidden_and_amended_only_with_its_camera(site):
    site.store.put([sighting(recording="connection", offset_ms=0)])
    access = LocalStub(AccessService(site.store, site.config, None))
    with pytest.raises(InputError, match="live video of camera 'gate'"):
        access.SetGrants(SetGrantsRequest(recording="connection", private=True))
    with pytest.raises(InputError, match="live video of camera 'gate'"):
        site.privacy.Amend(privacy_pb2.AmendRequest(recording="connection", remove=True))
    assert not access.SetGrants(SetGrantsRequest(recording="connection", private=False)).grants.private
    assert site.store.get("a")


def test_a_full_frame_goes_no_further_back_than_the_role_may_look(site, film):
    site.see(site.keep(film, start_ms=(start_ms := round(time.time()) * 1000 - DAY_MS)), 2, 3600)
    limits = {"lookback_days": {"consumer": 1 - 21 / 86_400}}
    service = feedback_on(site.store, site.config.data, access=limits)
    asked = GetPictureRequest(sighting_id="a", frame_ms=start_ms + 3000)
    assert service.GetPicture(asked).jpeg
    act_as("bob")
    with pytest.raises(DeniedError, match="may look back"):
        service.GetPicture(asked)


def test_a_user_may_upload_only_so_much_in_a_day(site, film, monkeypatch):
    site = Site(site.store, site.folder, video={"piece_s": 4, "upload_gb_per_day": 0.00025})
    site.keep(film, camera="first"), site.keep(film, camera="second")
    act_as("bob")
    site.keep(film, camera="third")
    with pytest.raises(InputError, match="upload_gb_per_day"):
        site.keep(film)
    assert len(site.objects()) == 35
    monkeypatch.setattr(allowance, "now_ms", lambda: round(time.time() * 1000) + DAY_MS)
    site.keep(film)
    assert [one.whole for one in site.listed()] == [True] * 4


def test_one_user_has_only_so_many_clips_and_cases_open(site, film):
    site.see(site.keep(film), 20)
    for start, most in (
        (lambda: site.video.GetClip(GetClipRequest(sighting_id="a")), 8),
        (lambda: site.cases.ExportCase(ExportCaseRequest(sighting_ids=["a"])), 4),
    ):
        act_as("bob")
        calls = [start() for _ in range(most)]
        assert all(next(call) for call in calls)
        with pytest.raises(UnavailableError, match=f"you have {most}"):
            next(start())
        act_as("ann")
        assert list(start())
        act_as("bob")
        calls.pop().close()
        assert list(start())
