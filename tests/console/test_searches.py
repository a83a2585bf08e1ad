"""Each search, as an operator makes it in Chromium."""

import csv
import json
import re
from urllib.parse import parse_qs, quote, urlsplit

import gpxpy
import pytest
from playwright.sync_api import expect

from roadmesh.domain.times import parse_time
from roadmesh.v1.access_pb2 import ReadAuditRequest
from roadmesh.v1.access_pb2_grpc import AccessServiceStub
from tests.console.rig import PHONE
from tests.console.town import AREA, BUS_FIXES, COMMUTERS, MARKUP, MARKUP_PLATE, MORNING, ZONE


def heading(page):
    return page.locator(".outcome h2").first


def search(page, **fields):
    for label, text in fields.items():
        page.get_by_label(re.compile(f"^{label}")).first.fill(text)
    page.get_by_role("button", name="Search", exact=True).click()


def choose(page, label, option):
    page.locator(".q-select", has=page.get_by_label(label, exact=True)).click()
    page.get_by_role("option", name=option, exact=True).click()


def exported(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Export as {name}").click()
    assert re.fullmatch(rf"roadmesh-[a-z]+-\d+T\d+Z\.{name.lower()}", download.value.suggested_filename)
    return download.value.path().read_text("utf-8-sig")


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def rgb(locator, name):
    return [int(part) for part in re.findall(r"\d+", style(locator, name))[:3]]


def is_painted(page, selector):
    """Whether hiding it changes the map's pixels. A shape can have a place and a colour, and not be drawn."""
    sheet = page.locator(".atlas").first
    shown, hidden = (
        sheet.screenshot(
            style=f".atlas :not({selector}) {{ visibility: hidden }} {selector} {{ visibility: {how} }}"
        )
        for how in ("visible", "hidden")
    )
    return shown != hidden


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def loaded(picture):
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("naturalWidth", 120)


def cells(page, name):
    lines = page.get_by_role("table", name=name).locator("tbody tr")
    expect(lines.first).to_be_visible()
    return lines.evaluate_all(
        "(lines) => lines.map((line) => [...line.cells].map((cell) => cell.textContent))"
    )


def test_a_trajectory_is_typed_mapped_doubted_exported_and_audited(visit, console):
    page = visit(f"/trajectory?{MORNING}", "consumer", fresh=True)
    expect(page.get_by_role("alert")).to_contain_text("Type a plate")
    page.get_by_label("Purpose or case").fill("case 7/é")
    page.get_by_label("Plate").fill("ab12-cde")
    page.keyboard.press("Enter")

    expect(heading(page)).to_have_text("AB12 CDE")
    expect(page.locator(".figures dd")).to_have_text(["4", "4", "9 min", "1"])
    expect(page.get_by_text("A position is the camera's")).to_be_visible()
    assert parse_qs(urlsplit(page.url).query)["plate"] == ["ab12-cde"]
    first, last = page.locator(".pin.first b"), page.locator(".pin.last b")
    expect(first).to_have_text("A")
    expect(last).to_have_text("B")
    (red, _, blue), (last_red, _, last_blue) = rgb(first, "backgroundColor"), rgb(last, "backgroundColor")
    assert blue > 2 * red and last_red > 2 * last_blue
    assert len(re.findall("[ML]", page.locator("path.route").get_attribute("d"))) == 4
    assert is_painted(page, "path.route") and is_painted(page, "path.rule")

    page.locator(".pin.first").press("Enter")
    expect(page.locator(".popup")).to_contain_text("2026-03-02 07:05:00 NZDTquay")
    loaded(page.locator(".popup img"))
    stops = page.get_by_role("list", name="Timeline").get_by_role("listitem")
    expect(stops).to_contain_text(["quay", "terrace", "basin", "tunnel"])
    stops.last.get_by_role("button", name="Show on the map").click()
    expect(page.locator(".popup")).to_contain_text("tunnel")
    page.get_by_text("Only the 1 to check").click()
    expect(stops).to_have_count(1)
    expect(stops.locator(".doubt")).to_contain_text("red", ignore_case=True)
    expect(stops.locator("figcaption")).to_contain_text(["red car", "blue car"])
    loaded(stops.locator(".pair img").last)

    coverage = page.get_by_role("note", name="Coverage")
    coverage.locator("summary").click()
    expect(coverage).to_contain_text(
        "basin: down from 2026-03-02 08:00:00 NZDT until 2026-03-02 09:00:00 NZDT"
    )
    rows = list(csv.DictReader(exported(page, "CSV").splitlines()))
    assert [row["camera"] for row in rows if row["plate"]] == ["quay", "terrace", "basin", "tunnel"]
    assert "down" in {row["gap"] for row in rows}
    page.get_by_label("Purpose or case").fill("for court")
    assert gpxpy.parse(exported(page, "GPX")).get_track_points_no() == 4
    with console.channel() as channel:
        audit = AccessServiceStub(channel).ReadAudit(ReadAuditRequest(user="consumer"))
        actions = {(entry.action, entry.purpose) for part in audit for entry in part.entries}
    assert actions >= {(action, "case 7/é") for action in ("trajectory", "crop", "export")}
    assert ("export", "for court") in actions
    assert "AB12" not in console.log.upper()

    search(page, Plate="AB12 CDX")
    expect(page.get_by_role("status")).to_contain_text("No sighting of AB12 CDX")
    expect(coverage).to_be_visible()
    expect(first).to_have_count(0)
    page.go_back()
    expect(heading(page)).to_have_text("AB12 CDE")


def test_a_line_takes_the_short_way_across_the_180th_meridian_also_on_a_phone(visit):
    page = visit("/trajectory?plate=FJ180&area=-17,179,-16,-179", size=PHONE)
    west, middle, east = (centre(page.locator(f".pin.{kind} b"))[0] for kind in ("first", "stop", "last"))
    assert 0 < west < middle < east < PHONE["width"]
    assert page.locator("path.route").bounding_box()["width"] == pytest.approx(east - west, abs=20)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_long_trajectory_keeps_its_true_ends_and_a_small_page(visit):
    page = visit("/trajectory?plate=BUS1&tz=UTC")
    expect(page.locator(".figures dd").first).to_have_text(f"{BUS_FIXES:,}")
    expect(page.get_by_text("even sample")).to_be_visible()
    page.locator(".pin.last b").click()
    expect(page.locator(".popup")).to_contain_text("2026-03-03 00:39:54 UTC")
    page.locator(".pages button", has_text=str(BUS_FIXES // 25)).click()
    expect(page.locator(".timeline > li").last).to_contain_text("2026-03-03 00:39:54 UTC")
    assert page.locator("*").count() < BUS_FIXES


def test_a_witness_search_marks_near_matches_filters_and_pages(visit):
    page = visit(f"/search?plate=AB12CDE&{MORNING}")
    matches = page.get_by_role("list", name="Matches").get_by_role("listitem")
    expect(matches.locator(".badge")).to_have_text(["exact"] * 4 + ["near match"])
    expect(matches.last).to_contain_text("AB12 CDF")
    choose(page, "Colour", "Red")
    search(page, Plate="AB?2*")
    expect(matches).to_have_text([re.compile("fits the pattern.*basin")])

    search(page, Plate="*")
    expect(page.get_by_role("alert")).to_contain_text("Check what you asked")
    choose(page, "Colour", "White")
    choose(page, "Camera", "quay")
    search(page, Plate="")
    expect(heading(page)).to_have_text("Matches 1–25 of more")
    page.get_by_role("button", name="Next").click()
    expect(heading(page)).to_have_text(f"Matches 26–{COMMUTERS} of {COMMUTERS}")
    page.reload()
    expect(matches.locator(".plate")).to_have_text([f"KW00{number}" for number in (4, 3, 2, 1, 0)])
    found = json.loads(exported(page, "GeoJSON"))["features"]
    assert sum("plate" in feature["properties"] for feature in found) == COMMUTERS


def test_a_count_finds_a_parked_car_and_draws_no_data_as_gaps_and_not_as_zero(visit):
    page = visit(f"/area?area={AREA}&step=30m&{MORNING}")
    expect(heading(page)).to_have_text("49 vehicles")
    expect(page.get_by_role("group", name="By motion").locator("b")).to_have_text(["48", "1"])
    expect(page.locator(".nicegui-echart :is(canvas, svg)")).to_be_visible()
    series = "(element) => getElement(element).chart.getOption().series.map((one) => one.data)"
    hatched, counted = page.locator(".nicegui-echart").evaluate(series)
    assert hatched == [None, None, 1, 1, None, None]
    assert counted[2:] == [None, None, 9, 0]

    search(page, Area="-41.296,174.784,-41.294,174.786", From="2026-03-02T07:30", To="2026-03-02T07:40")
    expect(heading(page)).to_have_text("1 vehicle")
    choose(page, "Vehicles", "First seen in")
    search(page)
    expect(heading(page)).to_have_text("0 vehicles")
    search(page, From="2026-03-02T08:10", To="2026-03-02T08:20")
    expect(heading(page)).to_have_text("No data")
    search(page, To="2026-03-02T08:00")
    expect(page.get_by_role("alert")).to_contain_text("must end after it begins")


def test_a_drawn_rectangle_or_polygon_is_counted(visit):
    page = visit(f"/area?area={AREA}&{MORNING}")
    area, places = page.get_by_label("Area", exact=True), page.locator(".pin.landmark")

    def around(camera, *offsets):
        x, y = centre(places.filter(has_text=camera).locator("b"))
        return [(x + right, y + down) for right, down in offsets]

    page.get_by_role("button", name="Polygon").click()
    for corner in around("tunnel", (-30, -16), (30, -16), (0, 25), (-30, -16)):
        page.mouse.click(*corner)
    expect(heading(page)).to_have_text("14 vehicles")
    assert area.input_value().count(";") == 2

    page.get_by_role("button", name="Rectangle").click()
    start, end = around("tunnel", (40, -20), (120, 30))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()
    expect(heading(page)).to_have_text("No data")
    south, west, north, east = map(float, area.input_value().split(","))
    assert south < -41.295 < north and 174.765 < west < east < 174.775


def test_the_grid_is_green_below_the_mean_red_above_hatched_without_data_and_beside_delay(visit):
    page = visit(f"/area?view=congestion&grid=3x3&area={AREA}&{MORNING}")
    volume, delay = (page.get_by_role("region", name=name, exact=True) for name in ("Map", "Map of delay"))
    expect(volume.locator(".tally.cell")).to_have_text(["▼14", "▼5", "▲34", "▼2", "▲34"])
    shades = [rgb(volume.locator(f".legend .level{level}"), "backgroundColor") for level in range(5)]
    assert [red > green for red, green, _ in shades] == [False, False, True, True, True]
    lightness = [0.3 * red + 0.59 * green + 0.11 * blue for red, green, blue in shades]
    assert lightness == sorted(lightness, reverse=True)
    assert is_painted(page, "path.cell")
    drawn = volume.locator("path.cell")
    assert [rgb(drawn.nth(index), "fill") for index in (0, 4)] == [shades[1], shades[3]]
    expect(volume.locator("path.no-data")).to_have_count(4)
    assert "#hatch" in style(drawn.nth(1), "fill")
    expect(delay.locator(".tally.cell")).to_have_text(["×3.0", "×1.0", "×1.0"])
    delay.locator("path.cell").first.click()
    expect(delay.locator(".popup")).to_contain_text("14 vehicles, 0.79 times the mean")

    search(page, Rows="100x100")
    expect(page.get_by_role("alert")).to_contain_text("up to 2,500 cells")
    expect(delay).to_have_count(0)
    search(page, Rows="", From="", Area="")
    expect(heading(page)).to_have_text("Congestion")
    filled = parse_qs(urlsplit(page.url).query)
    assert parse_time(filled["from"][0] + "+13:00") <= parse_time("2026-03-02T07:00+13:00")
    assert "area" in filled and filled["tz"] == [ZONE]


def test_journeys_give_travel_times_and_a_matrix(visit):
    page = visit(f"/journeys?area={AREA}&color=white&{MORNING}")
    assert cells(page, "Travel times") == [["quay → terrace", "30", "1 min 56 s1 min 56 s to 1 min 56 s"]]
    assert cells(page, "Origin-destination matrix") == [["quay", "–", "30"], ["terrace", "–", "–"]]
    choose(page, "Colour", "Black")
    choose(page, "Between", "A trip's first and last")
    search(page)
    expect(page.get_by_role("table", name="Travel times")).to_contain_text("quay → tunnel")
    choose(page, "Colour", "Any")
    search(page)
    expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()
    assert page.title() != "pwned"


def test_companions_are_listed_with_where_they_met(visit):
    page = visit(f"/companions?plate=AB12CDE&{MORNING}")
    found = page.get_by_role("list", name="Companions").get_by_role("listitem")
    expect(found).to_contain_text(["TAIL 42together at 4 of 4 places"])
    found.get_by_text("Where and when").click()
    expect(found.locator(".entry")).to_contain_text(["quay", "terrace", "basin", "tunnel"])
    search(page, Within="2")
    expect(page.get_by_role("status")).to_contain_text("No companions")


def test_a_cloned_plate_shows_both_crops_and_its_doubts_and_markup_stays_text(visit):
    page = visit(f"/clones?{MORNING}")
    findings = page.get_by_role("list", name="Findings").get_by_role("listitem")
    twin = findings.filter(has_text="TWIN 7")
    expect(twin).to_contain_text("16.8 km apart in 56 s")
    expect(twin.locator(".doubt").first).to_be_visible()
    left, right = twin.locator("img").all()
    loaded(right)
    assert centre(left)[1] == centre(right)[1]

    findings.get_by_role("link", name=MARKUP_PLATE).click()
    expect(heading(page)).to_have_text(MARKUP_PLATE)
    assert quote(MARKUP_PLATE, safe=":,/") in page.url
    page.get_by_role("list", name="Timeline").get_by_role("button", name="Show on the map").nth(1).click()
    expect(page.locator(".popup > *")).to_contain_text([MARKUP_PLATE, MARKUP])
    expect(page.locator(".pin.landmark span").filter(has_text="onerror")).to_have_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
    assert page.title() == "Trajectory · roadmesh"
