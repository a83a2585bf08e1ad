"""Tasks, from the upload to the download."""

import csv
import re

from playwright.sync_api import expect

from roadmesh.domain.times import now_ms
from roadmesh.v1.video_pb2 import ListVideoRequest
from roadmesh.v1.video_pb2_grpc import VideoServiceStub
from tests.console import workshop
from tests.console.rig import fill, fits_a_phone, pick, press, settled
from tests.support import eventually


def started(page, pipeline):
    pick(page, "Pipeline", pipeline)
    press(page.get_by_role("dialog"), "Start")
    expect(page).to_have_url(re.compile("/tasks/view"))
    return settled(page).get_by_role("region", name="Task")


def test_a_task_on_an_upload_is_watched_cancelled_retried_downloaded_and_reused(enter, shop, tmp_path):
    (brake := tmp_path / "brake").touch()
    workshop.publish(shop, "slow", f"gated: {{inputs: [detect], parameters: {{file: {brake}}}}}")
    workshop.publish(shop, "tally", "count: {inputs: [detect]}")
    page = enter("/upload", "consumer")
    fill(page, Camera="witness", Position="48.2,16.37")
    page.get_by_label("Start").fill("2026-06-01T14:00")
    page.get_by_label("Video files").set_input_files(shop.folder / "gate.mp4")
    press(page, "Only keep it, for a task")
    start = page.get_by_role("link", name="Start a task on it").get_attribute("href")
    page.goto(start)
    task = started(page, "slow")
    press(task, "Cancel the task")
    expect(task).to_contain_text("cancelled")
    brake.unlink()
    press(task, "Retry")
    expect(task).to_contain_text("succeeded")
    expect(task).to_contain_text("6 s of 6 s")
    expect(page.get_by_role("list", name="Results")).to_contain_text("=1+1")
    fits_a_phone(page)
    export = page.get_by_label("Export as CSV").get_attribute("href")
    rows = list(csv.DictReader(page.request.get(export).text().splitlines()))
    assert [int(row["frames"]) for row in rows] == list(range(1, len(rows) + 1))
    expect(page.get_by_text(f"{len(rows)} results.")).to_be_visible()

    other = enter(page.url, "developer")
    expect(other.get_by_text("No such task")).to_be_visible()
    assert other.request.get(export).status == 400

    page.goto(start)
    expect(started(page, "tally")).to_contain_text("succeeded")
    expect(page.get_by_label("Node detect")).to_contain_text("reused")
    expect(page.get_by_label("Node count")).to_contain_text("computed")
    page.goto("/tasks")
    expect(page.get_by_role("list", name="Tasks").get_by_role("link")).to_have_text(
        ["tally on gate.mp4", "slow on gate.mp4"]
    )


def test_a_draft_is_tried_on_a_cameras_kept_video_and_its_failure_is_on_its_node(enter, shop):
    workshop.stream(shop, now_ms() - 60_000)
    with shop.channel() as channel:
        request = ListVideoRequest(camera=workshop.CAMERA)
        eventually(lambda: any(reply.video for reply in VideoServiceStub(channel).ListVideo(request)))
    page = enter("/pipelines/edit", "developer")
    press(page, "Add a node")
    page.get_by_role("menuitem", name="raises").click()
    expect(page.locator(".report")).to_contain_text("No faults in 3 nodes")
    press(page, "Try on video")
    expect(page.get_by_role("dialog")).to_contain_text("Kept from")
    press(page.get_by_role("dialog"), "Start")
    expect(page.get_by_role("alert")).to_contain_text("the moon is in the wrong phase")
    expect(page.get_by_label("Node raises")).to_contain_text("failed")

    address = page.url
    page.get_by_role("link", name="Edit its pipeline").click()
    expect(page.get_by_label("Input detections of raises")).to_be_enabled()
    page.goto(address)
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_text("No tasks yet")).to_be_visible()
