"""The player, on video that was pushed to a real server."""

import hashlib
import io
import json
import zipfile
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from roadmesh.access.audit import AuditLog
from roadmesh.config import Config
from roadmesh.config.rpc import Server
from roadmesh.push import send_recordings
from roadmesh.store import open_store
from roadmesh.video.vault import Vault
from roadmesh.watch.alerts.raiser import Raiser
from tests.console.rig import PASSWORD, served
from tests.rpc.servers import add_user
from tests.stores import sighting
from tests.support import eventually
from tests.video.rig import BITS, SIDE, at, numbered, packets, planned
from tests.watch.alerts.rig import alert

# The first frame that is shown stays, so that the number drawn in it can be read.
_HELD_STILL = "HTMLMediaElement.prototype.play = async () => { window.played = true; }"
_NUMBER = f"""(video) => {{
  const pen = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
  pen.drawImage(video, 0, 0);
  const bit = (n) => (pen.getImageData(n * {SIDE} + 8, 8, 1, 1).data[0] > 127) << n;
  if (video.seeking || video.readyState < 2) return -1;
  return [...Array({BITS}).keys()].reduce((sum, n) => sum + bit(n), 0);
}}"""


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    """Plates are named after their camera, and seen 13 s into its video."""
    folder = tmp_path_factory.mktemp("playing")
    config, codecs = Config(data=folder / "data"), {"gate": "libx264", "old": "mpeg4", "yard": "libx264"}
    films = {
        name: planned(numbered(folder / f"{name}.mp4", 24, codec), camera=name)
        for name, codec in codecs.items()
    }
    keeping = {"cameras": {name: {"keep_video_days": 1} for name in ("gate", "old")}, "sample_fps": 0.5}
    with open_store(config) as store, ExitStack() as stack:
        key = add_user(store, "admin", "admin", PASSWORD)
        site = stack.enter_context(served(folder, **keeping))
        for name in ("gate", "old"):
            send_recordings(Server(address=site.address, api_key=key), films[name])
        vault, sent = Vault(store.shelves, config), [films[name][0] for name in ("gate", "old")]
        eventually(lambda: all((run := store.run_of(one.id)) and run.finished for one in sent))
        eventually(lambda: sum(tape.complete for one in sent for tape in vault.tapes(one.camera)) == 2)
        for name, [film] in films.items():
            placed = {"recording": film.id, "source": film.path.name, "offset_ms": 13_000}
            store.put([sighting(name, plate=name.upper(), camera=name, time_ms=at(13), **placed)])
        Raiser(store, config).add_all([(alert("x", time_ms=at(17), recording=films["gate"][0].id), [])])
        site.store = store
        yield site


def playing(page):
    page.evaluate(f"() => {{ {_HELD_STILL} }}")
    page.get_by_role("button", name="Play the video").first.click()
    return page.get_by_role("group", name="Video")


def shows(player, number):
    eventually(lambda: player.locator("video").evaluate(_NUMBER) == number)


def test_it_starts_just_before_the_sighting_and_seeks_without_asking_again(visit, console):
    page = visit("/trajectory?plate=GATE&tz=UTC")
    player = playing(page)
    shows(player, 120)
    assert page.evaluate("window.played")
    expect(player.locator("time")).to_contain_text("2026-03-01 12:00:12")
    player.locator("video").evaluate("(video) => (video.currentTime = 0.55)")
    shows(player, 85)
    player.get_by_role("button", name="To the sighting").click()
    shows(player, 120)
    assert [one.action for one in AuditLog(console.store).newest_first()].count("clip") == 1

    player.get_by_role("button", name="30 s").click()
    expect(player).to_contain_text("The recording begins at 2026-03-01 12:00:00 UTC")
    shows(player, 120)
    source = console.folder / "gate.mp4"
    clip, case = (
        page.request.get(one.get_attribute("href")).body() for one in player.get_by_role("link").all()
    )
    assert packets(clip) == packets(source)
    [exhibit] = json.loads(zipfile.ZipFile(io.BytesIO(case)).read("manifest.json"))["exhibits"]
    assert exhibit["sources"][0]["sha256"] == hashlib.sha256(source.read_bytes()).hexdigest()
    player.get_by_role("button", name="Close").click()
    expect(page.locator("video")).to_have_count(0)


def test_an_alerts_card_plays_its_moment(visit):
    shows(playing(visit("/alerts")), 160)


def test_a_codec_that_the_browser_only_claims_to_have_is_converted(visit):
    page = visit("/trajectory?plate=OLD")
    # It says that it has MPEG-4 too, as a browser does of a profile that it then fails on.
    page.route("**/video/play?*", lambda route: route.continue_(url=f"{route.request.url},mpeg4"), times=1)
    player = playing(page)
    expect(player).to_contain_text("cannot play the camera's MPEG-4, so this is a converted copy")
    shows(player, 120)


def test_it_says_plainly_when_none_is_kept(visit):
    page = visit("/trajectory?plate=YARD")
    case = page.request.get(page.get_by_role("link", name="Export as Case").get_attribute("href"))
    assert b"does not keep its video" in zipfile.ZipFile(io.BytesIO(case.body())).read("report.html")
    player = playing(page)
    expect(player.get_by_role("status")).to_contain_text(
        "No video is keptCamera 'yard' does not keep its video"
    )
    expect(player.get_by_role("link")).to_have_text(["Export as a case"])
