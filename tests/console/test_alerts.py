"""The alerts page, on a console whose connections are broken under it."""

import json
import re
import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx2
import pytest
from playwright.sync_api import expect

from roadmesh.access.service import AccessService
from roadmesh.config import Config
from roadmesh.console.pages.alerts import PAGE
from roadmesh.console.visit import MAX_LIVE_EACH
from roadmesh.domain.times import now_ms
from roadmesh.store import open_store
from roadmesh.v1.alerts_pb2 import Alert, Audience
from roadmesh.watch.alerts.raiser import Raiser
from roadmesh.watch.alerts.service import AlertService
from tests.access.sites import jpeg
from tests.console import town
from tests.console.rig import PASSWORD, served, settled
from tests.rpc.servers import add_user, serving
from tests.watch.alerts.rig import alert

DAY_MS = 86_400_000


class Mesh:
    """The alert service, which stops and starts again at one address."""

    def __init__(self, store):
        self.store, self.address, self._running = store, "127.0.0.1:0", ExitStack()
        self.keys = {name: add_user(store, name, "consumer", PASSWORD) for name in ("ann", "bob", "cy")}

    def start(self, watch=True):
        self.stop()
        closing = threading.Event()
        servicers = [
            AccessService(self.store, Config()),
            *[AlertService(self.store, Config(), closing)] * watch,
        ]
        server = self._running.enter_context(serving(*servicers, store=self.store, listen=self.address))
        self._running.callback(closing.set)
        self.address = server.address

    def stop(self):
        self._running.close()

    def alert(self, *ids, **fields):
        Raiser(self.store, Config()).add_all((alert(id, **fields), [b"crop"]) for id in ids)


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alerts")
    with open_store(Config(data=folder / "data")) as store:
        (mesh := Mesh(store)).start()
        with served(folder, "console", "--server", mesh.address) as mesh.console:
            yield mesh
            assert "Traceback" not in mesh.console.log and "in the console:" not in mesh.console.log
        mesh.stop()


def expect_alerts(page, ids):
    expect(page.locator(".alert .words > p")).to_have_text([f"Alert {id}." for id in ids])


def choose(page, label, option):
    page.get_by_role("search").get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_no_alert_is_lost_or_doubled_when_either_connection_drops(visit, mesh):
    mesh.start(watch=False)
    page = visit("/alerts?name=drops", "ann", mesh.console, fresh=True)
    lamp = page.get_by_label("Connection")
    expect(page.get_by_role("alert")).to_contain_text("does not run the watch service")
    mesh.alert("a", name="drops")
    mesh.start()
    expect(lamp).to_contain_text("Live")
    page.evaluate("window.same = true")
    mesh.alert("b", name="drops")
    mesh.alert("filtered out")
    mesh.alert("bob's", name="drops", audience=Audience(owner="bob"))
    expect_alerts(page, "ba")
    expect(page).to_have_title(re.compile(r"^\(1\) Alerts"))

    mesh.stop()
    expect(lamp).to_contain_text("Not connected")
    mesh.alert("c", "d", name="drops")
    mesh.start()
    expect_alerts(page, "dcba")
    expect(lamp).to_contain_text("Live")

    page.evaluate("void socket.disconnect()")
    expect(lamp).to_contain_text("The console cannot be reached")
    expect(page).to_have_title(re.compile("Not connected"))
    mesh.alert("e", name="drops")
    page.evaluate("socket.io.opts.query.next_message_id = nextMessageId; void socket.connect()")
    mesh.alert("f", name="drops")
    expect_alerts(page, "fedcba")
    expect(lamp).to_contain_text("Live")
    assert page.evaluate("window.same")

    # Logging out does not revoke a key that was typed, so only the console can end this page's alerts.
    page.request.post("/login", form={"key": mesh.keys["ann"]}, max_redirects=0)
    expect(settled(page.reload() and page).get_by_label("Connection")).to_contain_text("Live")
    page.request.post("/logout", max_redirects=0)
    mesh.alert("g", name="drops")
    expect(page).to_have_url(re.compile("/login.*drops"))


def test_a_flood_is_paged_and_filtered_and_history_calls_for_no_attention(visit, mesh):
    page = visit("/alerts?camera=ford", "ann", mesh.console)
    expect(page.get_by_text("No alert matches")).to_be_visible()
    mesh.alert("old", camera="ford", time_ms=now_ms() - 3 * DAY_MS, kind=Alert.KIND_STOPPED, plate="OLD 1")
    held_back = page.get_by_role("button", name="Show 1 new historical alert")
    expect(held_back).to_be_visible()
    assert (page.title(), page.locator(".alert").count()) == ("Alerts · roadmesh", 0)
    held_back.click()
    expect(page.locator(".alert.quiet")).to_contain_text("Historical")

    mesh.alert(*range(PAGE + 5), camera="ford")
    newest_first = range(PAGE + 4, -1, -1)
    expect_alerts(page, newest_first[:PAGE])
    page.get_by_role("button", name="Older").click()
    expect_alerts(page, [*newest_first[PAGE:], "old"])
    expect(page.get_by_label("Connection")).to_contain_text("Paused")
    page.get_by_role("button", name="Newest").click()
    expect_alerts(page, newest_first[:PAGE])

    choose(page, "Kind", "Stopped vehicle")
    page.get_by_label("Plate", exact=True).fill("old-1")
    page.keyboard.press("Enter")
    expect_alerts(page, ["old"])
    expect_alerts(settled(page.reload() and page), ["old"])
    choose(page, "Historical", "Hidden")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.get_by_text("No alert matches")).to_be_visible()

    page.goto("/alerts?tz=Mars")
    expect(page.get_by_label("Connection")).to_contain_text("Not connected")

    page.goto("/alerts?camera=ford&from=2100-01-01T00:00")
    expect(page.get_by_label("Connection")).to_contain_text("Live")
    mesh.alert("too early", camera="ford")
    mesh.alert("in time", camera="ford", time_ms=now_ms() + 36_500 * DAY_MS)
    expect_alerts(page, ["in time"])


def test_a_picture_follows_an_alert_that_came_before_its_sighting(visit, mesh):
    page = visit("/alerts?name=early", "ann", mesh.console)
    Raiser(mesh.store, Config()).add(alert("early", name="early"))
    expect(page.locator(".alert img[hidden]")).to_have_count(1)
    mesh.store.put([replace(next(town.sightings()), id="seen-early")], {"seen-early": jpeg()})
    expect(page.locator(".alert img")).to_be_visible()


def logged_in(mesh, user):
    web = httpx2.Client(base_url=mesh.console.url, trust_env=False, timeout=60)
    web.post("/login", data={"user": user, "password": PASSWORD})
    return web


def lamp_of_new_page(web):
    """As a browser without WebSockets would learn it."""
    id = re.search(r"client_id['\"]: ?['\"]([\w-]+)", web.get("/alerts?name=none").text)[1]
    path = "/_nicegui_ws/socket.io/"
    query = {"EIO": 4, "transport": "polling", "implicit_handshake": "true", "next_message_id": 0}
    query |= dict.fromkeys(("client_id", "tab_id", "document_id"), id)
    query["sid"] = json.loads(web.get(path, params=query).text[1:])["sid"]
    web.post(path, params=query, content="40")
    while not (
        lamp := re.search(r'"tone":"(good|bad)"[^}]*', web.get(path, params=query).raise_for_status().text)
    ):
        pass
    return lamp[0]


def test_one_user_cannot_take_every_live_page(mesh):
    greedy = logged_in(mesh, "cy")
    assert all("Live" in lamp_of_new_page(greedy) for _ in range(MAX_LIVE_EACH))
    assert f"You have {MAX_LIVE_EACH} live pages open" in lamp_of_new_page(greedy)
    assert "Live" in lamp_of_new_page(logged_in(mesh, "bob"))


def test_a_crop_is_only_for_those_who_get_its_alert(mesh):
    mesh.alert("private", audience=Audience(owner="bob"))
    bob = logged_in(mesh, "bob")
    assert bob.get("/crop/alert?id=private").content == b"crop"
    assert logged_in(mesh, "ann").get("/crop/alert?id=private").status_code == 404
    assert {bob.get(f"/crop/alert?id=private&index={n}").status_code for n in (1, -1, 2**40, "x")} == {404}
    bob.post("/logout")
    assert bob.get("/crop/alert?id=private").status_code == 401
