"""Corrections, and the review of candidates."""

import re

import pytest
from playwright.sync_api import expect

from roadmesh.v1.feedback_pb2 import GetFeedbackRequest
from roadmesh.v1.feedback_pb2_grpc import FeedbackServiceStub
from roadmesh.v1.reid_pb2 import SimilarRequest
from roadmesh.v1.reid_pb2_grpc import ReidServiceStub
from tests.console import town
from tests.console.rig import PHONE, fill, fits_a_phone, pick, press, served, settled
from tests.support import eventually

SUBJECT = "town-0"


def standing(shop, id):
    with shop.channel() as channel:
        entries = FeedbackServiceStub(channel).GetFeedback(GetFeedbackRequest(sighting_id=id)).entries
    return [entry for entry in entries if entry.standing]


@pytest.fixture(scope="module")
def compared(shop):
    with shop.channel() as channel:
        similar = ReidServiceStub(channel).Similar
        eventually(lambda: not similar(SimilarRequest(sighting_id=SUBJECT)).catching_up, 600)


def test_a_sighting_is_corrected_with_its_original_in_view_and_that_is_undone(enter, shop):
    page = enter("/search?plate=AB12CDF&near=no", "consumer")
    page.get_by_role("link", name="Correct").click()
    press(settled(page), "Save the correction")
    expect(page.get_by_role("alert")).to_contain_text("Change the plate")
    glass = page.locator(".boxing").bounding_box()
    page.mouse.move(glass["x"] + 0.8 * glass["width"], glass["y"] + 0.9 * glass["height"])
    page.mouse.down()
    page.mouse.move(glass["x"] + 0.1 * glass["width"], glass["y"] - 30)
    page.mouse.up()
    page.get_by_label("Top left corner").press("ArrowRight")
    fill(page, Plate="ZZ99 ZZZ", Reason=town.MARKUP)
    pick(page, "Colour", "Teal")
    pick(page, "Type", "Bus")
    press(page, "Save the correction")

    history = page.get_by_role("list", name="History").get_by_role("listitem")
    expect(history).to_have_count(4)
    for original in ("AB12 CDF", "green", "car"):
        expect(page.get_by_text(f"Originally {original}")).to_be_visible()
    expect(history.first).to_contain_text(town.MARKUP)
    expect(page.get_by_label("The saved box")).to_be_visible()
    (box,) = [entry.box for entry in standing(shop, page.url.rpartition("=")[2]) if entry.HasField("box")]
    assert (box.x, box.y, box.width, box.height) == pytest.approx((0.11, 0, 0.69, 0.9), abs=0.005)
    fits_a_phone(page)
    press(page, "Whole frame")
    expect(page.get_by_text("is not kept")).to_be_visible()
    found = enter("/search?plate=ZZ99ZZZ&type=bus", "consumer")
    expect(found.get_by_role("list", name="Matches")).to_contain_text("corrected")

    press(history.filter(has_text="AB12 CDF → ZZ99 ZZZ"), "Undo")
    expect(history.filter(has_text="ZZ99 ZZZ")).to_contain_text("Undone by consumer")
    expect(page.get_by_label("Plate", exact=True)).to_have_value("AB12 CDF")


def test_candidates_are_judged_by_keyboard_beside_the_query(enter, shop, compared):
    page = enter(f"/candidates?sighting={SUBJECT}&plates=any", "consumer")
    query, shown = (page.get_by_role("region", name=name, exact=True) for name in ("Query", "Candidate"))
    expect(query).to_contain_text("quay")
    expect(shown).to_contain_text("same plate")
    for place in (query, shown):
        expect(place.get_by_role("img")).to_have_js_property("naturalWidth", 120)
    tiles = page.get_by_role("list", name="Candidates").get_by_role("listitem")
    tiles.filter(has_text="terrace").first.click()
    expect(page.locator(".judging dd")).to_have_text(
        [re.compile(r"\d"), "1.4 km", "2 min 56 s later", "28 km/h"]
    )
    tiles.first.click()
    expect(shown).to_contain_text("Candidate 1 of")

    for keys, number in (("Control+c c", 2), ("r", 3), ("ArrowRight", 4)):
        for key in keys.split():
            page.keyboard.press(key)
        expect(shown).to_contain_text(f"Candidate {number} of")
    assert [entry.after for entry in standing(shop, SUBJECT)] == ["same", "different"]
    page.keyboard.press("u")
    expect(shown).to_contain_text("Candidate 2 of")
    expect(tiles.nth(1)).to_contain_text("unreviewed")
    assert [entry.after for entry in standing(shop, SUBJECT)] == ["same"]
    fits_a_phone(page)
    page.reload()
    expect(tiles.first).to_contain_text(re.compile("Candidate 1.*confirmed"))


def test_a_photo_has_candidates_but_no_verdicts_and_a_bad_file_has_a_reason(enter, compared, tmp_path):
    page = enter("/candidates", "consumer")
    (photo := tmp_path / "seen.jpg").write_text("hello")
    page.get_by_label("Photo or clip").set_input_files(photo)
    expect(page.get_by_role("alert")).to_contain_text("Check what you asked")
    (photo := tmp_path / "car.jpg").write_bytes(page.request.get(f"/crop?id={SUBJECT}").body())
    page.get_by_label("Photo or clip").set_input_files(photo)
    expect(page.get_by_role("region", name="Candidate", exact=True)).to_contain_text("AB12 CDE")
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)


def test_a_service_that_is_not_running_is_named_and_a_phone_has_a_menu(visit, tmp_path):
    with served(tmp_path, "query,control,console") as site:
        page = visit(f"/candidates?sighting={SUBJECT}", None, site=site, size=PHONE)
        expect(page.get_by_role("alert")).to_contain_text("does not run the reid service")
        expect(page.get_by_role("link", name="Tasks")).to_be_hidden()
        press(page, "Menu")
        page.get_by_role("link", name="Tasks").click()
        press(settled(page), "Start a task")
        expect(page.get_by_role("dialog")).to_contain_text("No upload is kept")
        page.close()
