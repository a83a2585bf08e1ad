from playwright.sync_api import expect

from tests.console.rig import settled
from tests.ingest.footage import made_at, northwards, video, write
from tests.scenes import film, passing


def test_video_is_checked_uploaded_and_found_only_by_its_owner(visit, console, tmp_path):
    clip = tmp_path / "witness.mp4"
    film(clip, [passing("KT482HX", start_s=2)], 6)
    page = visit("/upload", "consumer")
    page.get_by_label("Video files").set_input_files(clip)
    expect(page.get_by_role("alert")).to_contain_text("witness.mp4: it has no position")
    page.get_by_label("Position").fill("48.2,16.37")
    page.get_by_label("Time zone").fill("Asia/Kolkata")
    page.get_by_label("Start").fill("2026-06-01T14:00")
    expect(page.get_by_text("Starts 2026-06-01 14:00:00 IST")).to_be_visible()
    page.get_by_role("button", name="Find its vehicles").click()
    expect(page.get_by_role("list", name="Uploads")).to_contain_text("witness.mp4")

    page.reload()
    settled(page).get_by_role("link", name="See its vehicles").click()
    expect(settled(page).get_by_text("KT482HX").first).to_be_visible()
    page.goto("/cameras?camera=witness")
    picture = settled(page).get_by_role("region", name="Camera", exact=True).get_by_role("img")
    expect(picture).not_to_have_js_property("naturalWidth", 0)

    other = visit("/sharing", "developer")
    expect(other.get_by_role("row", name="witness")).to_have_count(0)
    assert other.request.get("/frame?camera=witness").status == 400
    page.goto("/sharing")
    settled(page).get_by_role("row", name="witness.mp4").get_by_role("button", name="Change").click()
    page.get_by_label("Shared with").fill("developer")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="witness.mp4")).to_contain_text("developer")
    assert other.request.get("/frame?camera=witness").status == 200


def test_file_that_is_no_video_is_named(visit, tmp_path):
    (file := tmp_path / "<b>notes.mp4").write_text("hello")
    page = visit("/upload", "consumer")
    page.get_by_label("Video files").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("<b>notes.mp4: is not a video")
    expect(page.get_by_role("button", name="Find its vehicles")).to_have_count(0)


def test_clock_that_does_not_fit_the_track_is_named_and_corrected(visit, tmp_path):
    files = [video(tmp_path / "a.mp4", tags=made_at(10)), write(tmp_path / "a.gpx", northwards(0, 10))]
    page = visit("/upload", "consumer")
    page.get_by_label("Time zone").fill("UTC")
    page.get_by_label("Video files").set_input_files(files)
    expect(page.get_by_role("alert")).to_contain_text("give the assumption created-at-end")
    page.get_by_label("Assume").click()
    page.get_by_role("option", name="created-at-end").click()
    expect(page.get_by_text("Starts 2026-03-01 12:00:00 UTC")).to_be_visible()


def test_file_needs_a_log_in_and_its_pages_ticket(visit):
    address = "/upload/file?ticket=guess&name=a.mp4"
    assert visit("/login", None).request.post(address, data=b"x").status == 401
    assert visit("/upload", "consumer").request.post(address, data=b"x").status == 409
