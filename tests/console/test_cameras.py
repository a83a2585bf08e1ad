from playwright.sync_api import expect

from roadmesh.v1.control_pb2 import ListCamerasRequest
from roadmesh.v1.control_pb2_grpc import ControlServiceStub
from tests.console import town
from tests.console.rig import settled


def registered(console, user):
    with console.channel(user) as channel:
        replies = ControlServiceStub(channel).ListCameras(ListCamerasRequest())
        return {reply.camera.id: reply.camera for reply in replies}


def test_camera_is_added_where_the_map_was_clicked_and_is_paused_and_removed(visit, console):
    page = visit("/cameras", "consumer")
    page.locator(".atlas").click(position={"x": 300, "y": 60})
    expect(page.get_by_text("A new camera goes here")).to_be_attached()
    page.get_by_role("button", name="Add a camera").click()
    form = page.get_by_role("form", name="Add a camera")
    lat, lon = map(float, form.get_by_label("Position").input_value().split(","))
    form.get_by_label("Id").fill("yard")
    form.get_by_label("Name").fill(town.MARKUP)
    form.get_by_label("Stream address").fill("http://ann:secret@yard/")
    form.get_by_role("checkbox").click()
    form.get_by_role("button", name="Add").click()
    expect(form.get_by_role("alert")).to_contain_text("must begin with rtsp://")
    form.get_by_label("Stream address").fill("")
    form.get_by_role("button", name="Add").click()
    card = page.get_by_role("region", name="Camera", exact=True)
    expect(card.get_by_role("heading")).to_have_text(f"{town.MARKUP} (yard)")
    position = registered(console, "consumer")["yard"].position
    assert (position.lat, position.lon) == (lat, lon)
    assert "yard" not in registered(console, "developer")
    expect(visit("/cameras?camera=yard", "developer").get_by_text("yard")).to_have_count(0)

    card.get_by_role("button", name="Pause").click()
    expect(card.locator(".badge")).to_have_text("paused")
    assert registered(console, "consumer")["yard"].paused
    card.get_by_role("button", name="Remove").click()
    page.get_by_role("form", name="Remove yard?").get_by_role("button", name="Remove").click()
    expect(card.get_by_role("heading")).to_have_count(0)
    assert "yard" not in registered(console, "consumer")
    assert "secret" not in console.log
    assert page.title() == "Cameras · roadmesh"


def test_recorded_camera_is_found_by_name_and_has_a_link(visit):
    page = visit("/cameras", "consumer")
    page.get_by_label("Find a camera").fill("TERR")
    names = page.get_by_role("list", name="Cameras").get_by_role("link")
    expect(names).to_have_text(["terrace"])
    names.click()
    expect(page.get_by_text("It has no recent picture.")).to_be_visible()
    page.reload()
    expect(settled(page).get_by_role("region", name="Camera", exact=True)).to_contain_text("recorded")
