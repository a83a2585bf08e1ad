"""What a bundle holds, and that any change to it shows."""

import hashlib
import io
import json
import shutil
import subprocess
import zipfile

import cv2
import numpy as np
import pytest

from roadmesh.access import terms
from roadmesh.cases.verifying import verify
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.feedback.service import FeedbackService
from roadmesh.rpc.local import LocalStub
from roadmesh.runtime.log import Run
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import DETECTIONS, SEGMENTS, SIGHTINGS
from roadmesh.v1 import privacy_pb2
from roadmesh.v1.alerts_pb2 import AlertObject
from roadmesh.v1.feedback_pb2 import CorrectRequest
from roadmesh.v1.video_pb2 import ExportCaseRequest, FindCaseRequest
from roadmesh.video import provenance
from roadmesh.watch.alerts.raiser import Raiser
from tests.privacy.rig import unzipped
from tests.stores import sighting
from tests.video.rig import act_as, at, between, number_in, packets, planned
from tests.watch.alerts.rig import alert

MARKUP = "<script>alert(1)</script>"


class Finder(Stage):
    name, version, inputs, outputs = "detect", 3, (SEGMENTS,), (DETECTIONS,)

    def __init__(self, model):
        self.model = model

    def parameters(self):
        return {"model": self.model}

    def process(self, moments):
        return ()


class Reader(Finder):
    name, inputs, outputs = "recognize", (DETECTIONS,), (SIGHTINGS,)


def noted(site, detector, since_ms=None):
    stages = [Finder(detector), Reader("ocr")]
    provenance.note(site.store, run := Run.of("gate", "s", {SEGMENTS: "l"}, stages), stages, since_ms)
    return run.lineages["sightings"]


def exported(site, **asked):
    replies = list(site.cases.ExportCase(ExportCaseRequest(**asked)))
    return b"".join(reply.data for reply in replies), replies[-1].summary


def opened(site, **asked):
    members = unzipped(exported(site, **asked)[0])
    return members, json.loads(members["manifest.json"])["exhibits"]


def test_an_exhibit_has_the_sources_packets_frames_hash_and_the_versions_of_its_time(site, film):
    site.see(site.keep(film), 21, lineage=noted(site, "old", 1))
    noted(site, "new", 2)

    members, [exhibit] = opened(site, sighting_ids=["a"])

    [clip] = exhibit["clips"]
    assert packets(members[clip["file"]]) == packets(film)[160 : 160 + clip["frames"]]
    assert (clip["source_offset_s"], clip["moment_s"], clip["end"] > "2026-03-01T12:00:28") == (16, 5, True)
    frames = [cv2.imdecode(np.frombuffer(members[one["file"]], np.uint8), 1) for one in exhibit["frames"]]
    assert list(map(number_in, frames)) == [210, 220, 230] and frames[0].shape == (96, 160, 3)
    assert members[exhibit["crops"][0]["file"]] == b"crop"
    [source] = exhibit["sources"]
    assert (source["name"], source["sha256"]) == ("gate.mp4", hashlib.sha256(film.read_bytes()).hexdigest())
    versions = [(one["stage"], one["version"], one["parameters"]["model"]) for one in exhibit["stages"]]
    assert versions == [("detect", 3, "old"), ("recognize", 3, "ocr")] and exhibit["missing"] == []


def test_a_live_stream_that_outlasts_an_upgrade_names_the_model_then_in_use(site):
    live = sighting(lineage=noted(site, "first", 1))
    noted(site, "second", 2)
    site.store.put([live])
    noted(site, "third", now_ms() + 60_000)
    assert provenance.of_sighting(site.store, live)[0].parameters == {"model": "second"}


def test_a_correction_comes_with_its_original_and_users_text_stays_text(site, film):
    site.see(site.keep(film), 21)
    feedback = LocalStub(FeedbackService(site.store, site.config))
    feedback.Correct(CorrectRequest(sighting_id="a", plate="AB 128", reason=MARKUP))

    members, [exhibit] = opened(site, plate="ab128", title=MARKUP)

    assert (exhibit["sighting"]["plate"], exhibit["as_analysed"]["plate"]) == ("AB 128", "AB 123")
    assert [(one["before"], one["after"], one["reason"]) for one in exhibit["corrections"]] == [
        ("AB 123", "AB 128", MARKUP)
    ]
    page = members["report.html"].decode()
    assert "<script" not in page and "&lt;script&gt;" in page and "AB 123" in page and "://" not in page


def test_it_says_what_is_missing_and_why(site, film):
    site.see(planned(film)[0], 21)
    site.store.put([sighting("row", lineage="", time_ms=at(30)), sighting("late", time_ms=at(99))])

    members, exhibits = opened(site, plate="AB123", period=between(0, 60))

    assert [[lack["what"] for lack in one["missing"]] for one in exhibits] == [
        ["stage and model versions", "clip and full frames", "the source file's hash"],
        ["pictures and video"],
    ]
    assert b"does not keep its video" in members["report.html"]


def test_an_alert_brings_its_vehicle(site, film):
    recording = site.keep(film)
    site.see(recording, 21)
    raised = alert("x", camera="gate", time_ms=at(22), recording=recording.id)
    raised.ClearField("objects")
    raised.objects.append(AlertObject(sighting="a", camera="gate", time_ms=at(22)))
    Raiser(site.store, site.config).add_all([(raised, [b"alert's crop"])])
    members, (seen, alerted) = opened(site, alert_ids=["x"])
    assert (seen["sighting"]["id"], alerted["alert"]["id"]) == ("a", "x")
    assert members[alerted["crops"][0]["file"]] == b"alert's crop"
    assert [one["time"] for one in alerted["frames"]] == ["2026-03-01T12:00:22.000Z"]


def test_a_hold_keeps_its_video_through_erasure_and_removal_until_it_is_released(site, film):
    recording = site.keep(film)
    site.see(recording, 21)
    site.see(recording, 2, id="other", plate="ZZ 9")
    site.privacy.CreateHold(privacy_pb2.CreateHoldRequest(name="41", plate="AB123"))
    site.privacy.ErasePlate(privacy_pb2.ErasePlateRequest(plate="AB123"))
    site.privacy.Amend(privacy_pb2.AmendRequest(recording=recording.id, remove=True))
    assert site.objects() == [] and len(site.objects("held-video")) == 4

    members, [exhibit] = opened(site, hold="41")

    assert packets(members[exhibit["clips"][0]["file"]])[:120] == packets(film)[160:280]
    assert exhibit["sources"][0]["sha256"] and members[exhibit["crops"][0]["file"]] == b"crop"
    site.privacy.ReleaseHold(privacy_pb2.ReleaseHoldRequest(name="41"))
    assert site.objects("held-video") == []


def test_a_case_has_only_what_its_caller_may_see(site, film):
    site.see(site.keep(film, private=True), 21)
    site.privacy.CreateHold(privacy_pb2.CreateHoldRequest(name="41", plate="AB123"))
    act_as("bob")
    for asked, refusal in (
        ({"sighting_ids": ["a"]}, NotFoundError),
        ({"plate": "AB123"}, NotFoundError),
        ({"hold": "41"}, DeniedError),
        ({}, InputError),
        ({"sighting_ids": ["a"] * 1001}, InputError),
    ):
        with pytest.raises(InputError) as raised:
            exported(site, **asked)
        assert type(raised.value) is refusal


@pytest.fixture
def bundle(site, film, tmp_path):
    site.see(site.keep(film), 21)
    (tmp_path / "case.zip").write_bytes(exported(site, sighting_ids=["a"])[0])
    shutil.unpack_archive(tmp_path / "case.zip", tmp_path / "case")
    return tmp_path / "case"


def passes_sha256sum(folder):
    return subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=folder, capture_output=True).returncode == 0


def test_every_changed_missing_or_added_file_is_found(bundle, tmp_path):
    assert verify(bundle).faults == verify(tmp_path / "case.zip").faults == [] and passes_sha256sum(bundle)
    files = [path for path in bundle.rglob("*") if path.is_file()]
    assert len(files) == 9
    for path in files:
        name, content = path.relative_to(bundle).as_posix(), path.read_bytes()
        for changed in (content[:-2] + bytes([content[-2] ^ 1]) + content[-1:], content + b" ", None):
            path.unlink() if changed is None else path.write_bytes(changed)
            assert {name, "SHA256SUMS"} >= {file for file, _ in verify(bundle).faults} > set()
            assert name == "SHA256SUMS" or not passes_sha256sum(bundle)
        path.write_bytes(content)
    (bundle / "0001" / ".note").write_text("")
    repacked = shutil.make_archive(tmp_path / "again", "zip", tmp_path, "case")
    assert verify(bundle).faults == verify(tmp_path / repacked).faults == [("0001/.note", "added")]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_second_member_of_one_name_cannot_hide_behind_the_first(bundle, tmp_path):
    with zipfile.ZipFile(tmp_path / "case.zip", "a") as archive:
        archive.writestr("report.html", (bundle / "report.html").read_bytes())
    assert verify(tmp_path / "case.zip").faults == [("report.html", "added")]


def test_a_rewritten_manifest_is_not_in_the_audit_log(site, bundle):
    def find():
        verdict = verify(bundle)
        assert verdict.faults == []
        return site.cases.FindCase(
            FindCaseRequest(manifest_sha256=verdict.manifest_sha256, made_ms=verdict.made_ms)
        )

    terms.erase_before(site.store, now_ms() + 1000)
    assert find().entry
    manifest, sums = bundle / "manifest.json", bundle / "SHA256SUMS"
    before = hashlib.sha256(manifest.read_bytes()).hexdigest()
    manifest.write_text(manifest.read_text().replace("AB 123", "AB 124"))
    sums.write_text(sums.read_text().replace(before, hashlib.sha256(manifest.read_bytes()).hexdigest()))
    with pytest.raises(NotFoundError):
        find()


def test_what_is_no_bundle_is_refused_with_the_cause(bundle, tmp_path):
    whole, other = (tmp_path / "case.zip").read_bytes(), io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("a.txt", "")
    for content, cause in (
        (whole[:-40], "cut short"),
        (b"", "neither a folder"),
        (other.getvalue(), "not a case's"),
    ):
        (tmp_path / "x.zip").write_bytes(content)
        with pytest.raises(InputError, match=cause):
            verify(tmp_path / "x.zip")
    with pytest.raises(InputError, match="No such file"):
        verify(tmp_path / "absent.zip")
