"""Zones and lines are drawn with the mouse, and then count and alert."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from roadmesh.config import Config
from roadmesh.store import coverage, open_store
from roadmesh.v1.mesh_pb2 import LatestFrame
from roadmesh.watch.road.files import to_values
from roadmesh.watch.road.layouts import Layouts
from tests.console import town
from tests.console.rig import PHONE, settled
from tests.watch.rig import Film
from tests.watch.road.street import EAST, LINE, WEST, ZONE, drive, layout

NAME = "<b>'x'</b> & {{7*7}}"


@pytest.fixture
def config(console):
    return Config(data=console.folder / "data")


@pytest.fixture
def store(config):
    with open_store(config) as opened:
        yield opened


def saved(store, camera):
    """With points to the nearest hundredth, since the mouse moves by pixels."""

    def rounded(value):
        if isinstance(value, dict):
            return {key: rounded(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(rounded, value))
        return round(value, 2) if isinstance(value, float) else value

    return rounded(to_values(Layouts(store.shelves).get(camera)))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def spot(page, x, y):
    box = page.get_by_role("group", name="Drawing").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(page, start, end):
    page.mouse.move(*spot(page, *start))
    page.mouse.down()
    page.mouse.move(*spot(page, *end), steps=2)
    page.mouse.up()


def save(page):
    press(page, "Save")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()


def test_line_and_zone_are_drawn_on_the_picture_changed_and_counted(visit, store, config):
    Image.new("RGB", (480, 360), "gray").save(file := io.BytesIO(), "JPEG")
    coverage.put_frame(store, "porirua", "", LatestFrame(jpeg=file.getvalue(), time_ms=town.START_MS))
    page = visit("/layout?camera=porirua")
    expect(page.locator(".sketch")).to_have_css("--ratio", str(4 / 3))
    press(page, "Draw a line")
    drag(page, (0.5, 0.4), (0.5, 0.9))
    page.get_by_label("Name").fill(NAME)
    press(page, "Swap L and R")
    sides = {side: page.locator("svg").get_by_text(side, exact=True).bounding_box()["x"] for side in "LR"}
    assert sides["L"] < sides["R"]
    press(page, "Draw a zone")
    for corner in ((0.1, 0.5), (0.9, 0.5), (0.1, 0.9)):
        page.mouse.click(*spot(page, *corner))
    page.mouse.dblclick(*spot(page, 0.9, 0.9))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Zone 'Zone 1' has sides that cross")
    page.mouse.dblclick(*spot(page, 0.1, 0.9))
    drag(page, (0.5, 0.7), (0.2, 0.8))  # The hollow point of the last side.
    page.get_by_role("checkbox", name="stopped").click()
    page.get_by_label("After, in seconds").fill("90")
    page.get_by_role("checkbox", name="wrong way").click()
    drag(page, (0.3, 0.6), (0.7, 0.6))
    save(page)
    corners, flow = [[0.1, 0.5], [0.9, 0.5], [0.9, 0.9], [0.2, 0.8]], [[0.3, 0.6], [0.7, 0.6]]
    assert saved(store, "porirua") == {
        "lines": [LINE | {"name": NAME}],
        "zones": [{"name": "Zone 1", "corners": corners, "flow": flow, "stopped_after_s": 90}],
        "alert_unusual_traffic": False,
    }

    film = Film(config, "porirua", town.START_MS)
    drive(drive(film, EAST), EAST, id="b", label="truck")
    drive(film, WEST, id="c", y=320).end()
    press(page, "Count")
    expect(page.get_by_role("cell")).to_have_text([NAME, "2", "1", "3"])
    page.goto(f"/layout?camera=porirua&{town.MORNING}&step=1h&type=truck")
    expect(page.get_by_role("cell")).to_have_text([NAME, "2026-03-02 07:00:00 NZDT", "1", "0", "1"])
    expect(page.locator("svg text")).to_have_text(["Zone 1", NAME, "L", "R"])


def test_another_persons_change_is_not_replaced_unasked_and_others_only_look(visit, store):
    Layouts(store.shelves).set("qamea", layout([LINE]))
    page = visit("/layout")
    page.get_by_label("Camera").fill("qam")
    page.get_by_role("option", name="qamea").click()
    page.get_by_role("button", name="Gate").click()
    page.get_by_role("button", name="Point 1").press("Shift+ArrowLeft")
    Layouts(store.shelves).set("qamea", layout(zones=[ZONE]))
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Replace somebody's changes?")
    assert saved(store, "qamea")["zones"] == [ZONE]
    press(page, "Replace")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert saved(store, "qamea")["lines"] == [LINE | {"points": [[0.48, 0.9], [0.5, 0.4]]}]

    page = settled(visit("/layout?camera=qamea", "consumer", size=PHONE))
    expect(page.get_by_role("cell")).to_have_text(["Gate", "0", "0", "0"])
    expect(page.get_by_role("button", name="Draw a line")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
