"""Queries, watchlists and webhooks, from the page that makes each to the alert that it raises."""

import hmac
import re
from base64 import b64decode, b64encode

import pytest
from playwright.sync_api import expect

from roadmesh.config import Config
from roadmesh.console.watching.examples import EXAMPLES
from roadmesh.store import open_store
from roadmesh.watch.alerts.raiser import Raiser
from roadmesh.watch.language.cameras import for_cameras
from roadmesh.watch.language.parser import parse
from tests.console import town
from tests.console.rig import PHONE, fill, press, settled, submit
from tests.support import eventually
from tests.watch.alerts.rig import Receiver, alert
from tests.watch.rig import Film, car

NAME = "<b>'x'</b> & {{7*7}}"


@pytest.fixture
def config(console):
    return Config(data=console.folder / "data")


def live(page):
    expect(page.get_by_label("Connection")).to_contain_text("Live")
    return page


@pytest.mark.parametrize("title", EXAMPLES)
def test_an_example_is_a_query_that_cameras_can_answer(title):
    assert for_cameras(parse(EXAMPLES[title])).form


def test_a_query_is_mended_tried_switched_on_shared_replaced_and_removed(visit, config):
    page = visit(f"/queries/edit?{town.MORNING}", "developer")
    fill(page, Query="SELECT Object FROM Sightings WHERE Object.camera != '🚗'\nAND Object.colr = 'red'")
    press(page, "Try it")
    expect(page.get_by_role("alert")).to_contain_text("did you mean color?")
    page.wait_for_function("getSelection().toString() == 'colr'")
    page.keyboard.type("color")
    press(page, "Try it")
    expect(page.get_by_label("Matches").get_by_role("listitem")).to_have_text([re.compile("basin.*AB12 CDE")])
    expect(page.locator(".outcome .note")).to_contain_text("from 2026-03-02 07:01:00 NZDT")
    sighting = visit(page.get_by_role("link", name="Sighting").get_attribute("href"), "developer")
    expect(sighting.get_by_role("listitem").filter(has_text="the alert's vehicle")).to_contain_text(
        "AB12 CDE"
    )

    press(page, "Examples")
    page.get_by_text("Vehicles each hour").click()
    press(page, "Try it")
    expect(page.get_by_role("row", name="07:59:59 NZDT quay 33")).to_be_visible()

    press(page, "Examples")
    page.get_by_text("A red car").click()
    press(page, "Explain")
    expect(page.locator(".outcome pre")).to_contain_text("red")
    fill(page, Name=NAME, **{"Also alert": "consumer", "Expires, if ever": "2099-12-31"})
    press(page, "Switch it on")
    item = page.get_by_label("Queries").get_by_role("listitem").filter(has_text=NAME)
    expect(item).to_contain_text(
        re.compile("active.*developer, consumer.*Expires at the end of 2099-12-31", re.DOTALL)
    )

    shared = visit("/queries", "consumer")
    expect(shared.get_by_role("listitem").filter(has_text=NAME).get_by_role("button")).to_have_count(0)
    shared.get_by_role("link", name="Its alerts").click()
    live(shared)
    Film(config, "quay").show(car("q1", color="red"), car("q2", color="blue"), seconds=1).end()
    expect(shared.locator(".alert .words > p")).to_have_text(["Red car at quay."])

    admin = visit("/queries", "admin")
    admin.get_by_role("link", name="Change").click()
    fill(settled(admin), Query="SELECT Object FROM Data_stream WHERE Object.label = 'bus'")
    press(admin, "Replace it")
    item = admin.get_by_label("Queries").get_by_role("listitem")
    expect(item).to_contain_text(re.compile("'bus'.*admin, consumer, developer.*2099-12-31", re.DOTALL))
    press(item, "Remove")
    submit(admin, "Remove")
    expect(admin.get_by_text("No standing queries")).to_be_visible()


def test_an_uploaded_plate_raises_a_hit_that_waits_for_a_person(visit, console, config, tmp_path):
    reason = town.MARKUP.replace('"', '""')
    rows = ["Kennzeichen;reason", f'WL12 ABC;"{reason}"', "WL34 DEF;", "--;no plate"]
    (file := tmp_path / "stolen.csv").write_text("\r\n".join(rows), "utf-8-sig")
    page = visit("/watchlists", "consumer", size=PHONE)
    press(page, "Upload a CSV")
    page.get_by_label("CSV file").set_input_files(file)
    expect(page.get_by_text("is ready to import")).to_be_visible()
    page.get_by_text("Headings and dates").click()
    fill(page.get_by_role("dialog"), Watchlist=NAME, Reason="stolen", **{"Heading for plate": "Kennzeichen"})
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("give Expires for every row")
    submit(page, "Import", Owner="Unit 4", Expires="2099-12-31")
    expect(page.get_by_label("Import")).to_contain_text(re.compile("2 rows imported.*1 row rejected.*line 4"))

    page.get_by_role("link", name=NAME).click()
    press(settled(page), "Settings")
    page.get_by_label("Alert on").click()
    page.get_by_role("option", name="Also one character off").click()
    submit(page, "Save")
    press(page, "Add a plate")
    submit(page, "Add", Plate="ZZ 1", Reason="typed", Expires="3d")
    press(page.locator("tr", has_text="WL34 DEF"), "Remove")
    submit(page, "Remove")
    expect(page.locator(".entries .plate")).to_have_text(["WL12 ABC", "ZZ 1"])
    fill(page, **{"Find a plate": "wl*"})
    press(page, "Find")
    expect(page.locator(".entries tr")).to_have_text([re.compile(re.escape(town.MARKUP))])

    mine, admins = (live(visit("/alerts?kind=watchlist", user, size=PHONE)) for user in ("consumer", "admin"))
    Film(config, "quay").show(car("w1", plate="WL12ABD"), car("w2", plate="WL34DEF"), seconds=1).end()
    expected = ["WL12ABD", "WL12 ABC", NAME, town.MARKUP, "Unit 4", re.compile("end of 2099-12-31")]
    expect(mine.locator(".alert.awaits .hit dd")).to_have_text(expected)
    expect(mine.locator(".verdict .badge")).to_have_text("Unconfirmed")
    mine.wait_for_function("document.querySelector('.alert img').naturalWidth > 0")
    for narrow in (page, mine):
        assert narrow.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(mine, "Dismiss")
    submit(mine, "Dismiss", Note=town.MARKUP)
    expect(admins.locator(".verdict")).to_contain_text("DismissedBy consumer")
    admins.goto("/alerts?verdict=dismissed")
    expect(admins.locator(".verdict q")).to_have_text(town.MARKUP)

    press(page, "Delete")
    submit(page, "Delete")
    expect(page.get_by_text("No watchlists")).to_be_visible()
    assert "WL12" not in console.log


def is_signed(post, secret):
    content = f"{post.headers['webhook-id']}.{post.headers['webhook-timestamp']}.".encode() + post.body
    signature = hmac.digest(b64decode(secret.removeprefix("whsec_")), content, "sha256")
    return b64encode(signature).decode() in post.headers["webhook-signature"]


def test_a_webhook_shows_its_secret_once_and_how_its_deliveries_go(visit, console, config):
    page = visit("/webhooks", "admin")
    with Receiver() as receiver, open_store(config) as store:
        press(page, "Add a webhook")
        submit(
            page, "Add", Name=NAME, Address=receiver.url, **{"Only these cameras": '"pier, east", old town'}
        )
        first = page.locator("code").inner_text()
        press(page, "Test")
        expect(page.get_by_text("accepted the test")).to_be_visible()
        press(page, "New secret")
        submit(page, "Make")
        second = page.locator("code").inner_text()
        assert is_signed(receiver.posts[0], first) and not is_signed(receiver.posts[0], second)

        press(page, "Add a webhook")
        fill(page.get_by_role("dialog"), Name=NAME, Address=receiver.url)
        press(page, "Add")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("of that name")

        press(page.get_by_role("dialog"), "Cancel")
        press(page, "Change")
        page.get_by_role("checkbox", name="Also send historical alerts").click()
        submit(page, "Save")
        expect(page.get_by_label("Webhooks")).to_contain_text('at "pier, east", old town · historical too')

        receiver.usual = 503
        for camera in ("quay", "old town"):
            Raiser(store, config).add(alert(f"hooked at {camera}", camera=camera))
        page.reload()
        eventually(lambda: press(page, "Refresh") or "failing" in page.get_by_label("Webhooks").inner_text())
        expect(page.get_by_label("Webhooks")).to_contain_text(re.compile("1 alert waiting.*503"))
        assert set(receiver.ids[1:]) == {"hooked at old town"} and is_signed(receiver.posts[1], second)
        for secret in (first, second, "t0ken"):
            assert secret not in page.content() + console.log

        press(page, "Remove")
        submit(page, "Remove")
        expect(page.get_by_text("No webhooks")).to_be_visible()
