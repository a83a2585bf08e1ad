from playwright.sync_api import expect

from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.store import open_store
from roadmesh.store.coverage import Recorder
from roadmesh.v1.records_pb2 import Progress
from tests.console import town
from tests.console.rig import PHONE, served, settled
from tests.health.rig import Camera, outline
from tests.support import eventually, rows
from tests.watch.alerts.rig import Receiver


def filmed(store, name, *outlines, **fields):
    span = Progress.Span(from_ms=now_ms() - 200_000, to_ms=now_ms(), recording=name, name="a.mp4")
    Recorder(store, name, "s", "l").add([span])
    Camera(store, name, span.from_ms).sees(*outlines, recording=name, **fields)


def test_changed_view_alerts_reaches_a_webhook_and_is_accepted_on_the_page(visit, tmp_path):
    with (
        served(tmp_path, health={"alert_after_s": 1}) as site,
        open_store(Config(data=tmp_path / "data")) as store,
        Receiver() as receiver,
    ):
        rows("webhooks", "set", "pager", receiver.url, "--kind", "health", "--server", site.address)
        for number in range(30):
            filmed(store, f"street {number:02}", outline(), plates_px=[96] * 40, read=36)
        filmed(store, town.MARKUP, outline(), *[outline(1)] * 3)
        (post,) = eventually(lambda: receiver.posts)
        assert (post.message["type"], post.message["data"]["camera"]) == ("alert.health", town.MARKUP)

        page = visit("/alerts", None, site, size=PHONE)
        expect(page.locator(".alert")).to_contain_text(["was turned or zoomed"])
        expect(page.locator(".alert")).to_contain_text("Turn it back.")
        page.get_by_role("link", name="Open the health page").click()
        page.wait_for_url("**/health?*")
        cameras = settled(page).get_by_role("list", name="Cameras").get_by_role("listitem")
        expect(cameras.get_by_role("link")).to_have_text([town.MARKUP])
        expect(page.get_by_text("Still measuring")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        page.get_by_label("Find a camera").fill("")
        expect(cameras).to_have_count(25)
        expect(cameras.nth(1).get_by_role("definition")).to_have_text(["96 px", "90% of 40", "Unchanged"])
        page.get_by_role("button", name="Accept the new view").click()
        page.get_by_role("dialog").get_by_role("button", name="Accept").click()
        expect(page.get_by_role("region", name="Cameras", exact=True)).to_contain_text("No problems")
        page.locator(".pages").get_by_text("2", exact=True).click()
        expect(cameras).to_have_count(6)

        pace, disk, camera = rows("health", "--find", "STREET 07", "--server", site.address)
        assert pace["keeps_up"] and disk["free_bytes"] and len(receiver.posts) == 1
        assert (camera["plate_px"], camera["read_rate"], camera["view"]) == (96, 0.9, "unchanged")
        assert "Traceback" not in site.log
