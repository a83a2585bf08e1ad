"""Building a pipeline, publishing it, and subscribing a camera to it."""

import re

from playwright.sync_api import expect

from roadmesh.domain.times import now_ms
from tests.console import town, workshop
from tests.console.rig import fill, fits_a_phone, pick, press, settled, submit


def node(page, name):
    return page.get_by_role("button", name=re.compile(f"^Node {name}(,|$)"))


def has_yaml(page, text):
    expect(page.get_by_label("YAML")).to_have_value(re.compile(re.escape(text)))


def test_a_pipeline_is_built_as_a_graph_in_step_with_its_yaml_and_published(enter):
    page = enter("/pipelines/edit", "developer")
    fill(page, Name="built", Description=town.MARKUP)
    for stage in ("count", "filter"):
        node(page, "detect").click()
        press(page, "Add a node")
        page.get_by_role("menuitem", name=stage).click()
        has_yaml(page, f"  {stage}:\n    inputs: [detect]\n")
    pick(page, "labels", "truck")
    fill(page, min_confidence="7")
    expect(node(page, "filter")).to_contain_text("fault")
    expect(page.locator(".yaml .bad")).to_have_text("min_confidence: 7")
    expect(page.get_by_role("button", name="Publish")).to_be_disabled()
    fill(page, min_confidence="0.7")
    has_yaml(page, "    parameters:\n      labels: [truck]\n      min_confidence: 0.7\n")

    press(page, "Output frames of decode")
    press(page, "Input detections of count")
    expect(page.get_by_text("Not connected: decode gives frames")).to_be_visible()
    page.get_by_label("Output detections of filter").drag_to(page.get_by_label("Input detections of count"))
    has_yaml(page, "  count:\n    inputs: [filter]\n")
    press(page, "Undo")
    has_yaml(page, "  count:\n    inputs: [detect]\n")
    for port in ("Output detections of filter", "Input detections of count"):
        page.get_by_label(port).press("Enter")
    has_yaml(page, "  count:\n    inputs: [filter]\n")
    fits_a_phone(page)

    press(settled(page), "Publish")
    press(page.get_by_role("dialog"), "Publish")
    expect(page).to_have_url(re.compile("/pipelines/view"))
    reader = enter("/pipelines", "consumer")
    expect(reader.get_by_role("listitem").filter(has_text="by developer").first).to_contain_text(town.MARKUP)
    expect(reader.get_by_role("row", name="Counts each frame")).to_contain_text("The tests")
    expect(reader.get_by_role("table", name="Models")).to_contain_text("background")
    expect(reader.get_by_text("Build a pipeline")).to_have_count(0)
    assert reader.request.get("/pipelines/edit").status == 403
    fits_a_phone(reader)


def test_typed_yaml_is_drawn_with_each_fault_on_its_node_and_line(enter):
    page = enter("/pipelines/edit?name=vehicles", "developer")
    fill(page, YAML="name: a\nnodes: [")
    expect(page.locator(".report")).to_contain_text("not valid YAML")
    expect(node(page, "recognize")).to_be_visible()

    nodes = [
        "decode:",
        "detect: {inputs: [decode]}  # kept",
        "track: {inputs: [decode]}",
        "<b>x: {stage: nope, inputs: [track]}",
    ]
    nodes += ["one: {stage: filter, inputs: [two]}", "two: {stage: filter, inputs: [one]}"]
    fill(page, YAML="name: a\nnodes:\n  " + "\n  ".join(nodes))
    expect(page.locator(".node.bad b")).to_have_text(["track", "<b>x", "one"])
    expect(page.locator(".yaml .bad")).to_have_text(nodes[2:5])
    expect(page.locator(".sheet path.bad")).to_have_count(2)
    page.get_by_role("button", name="Line 5, track").click()
    expect(page.get_by_role("region", name="Node")).to_contain_text("needs detections")
    pick(page, "Reads detections from", "detect")
    has_yaml(page, "# kept\n  track: {inputs: [detect]}\n")

    node(page, "detect").click()
    expect(page.get_by_role("region", name="Node").get_by_role("heading")).to_have_text("detect")
    press(page, "Rename")
    submit(page, "Rename", **{"New name": "cars"})
    has_yaml(page, "# kept\n  track: {inputs: [cars]}\n")
    press(page, "Remove")
    expect(node(page, "cars")).to_have_count(0)
    expect(node(page, "track")).to_contain_text("fault")


def test_a_consumer_subscribes_a_camera_reads_results_and_sees_why_another_failed(enter, shop):
    workshop.publish(shop, "counts", "count: {inputs: [detect]}")
    workshop.publish(shop, "moody", "raises: {inputs: [detect]}")
    good, bad = (enter(f"/pipelines/view?name={name}", "consumer") for name in ("counts", "moody"))
    expect(good.get_by_text("Edit")).to_have_count(0)
    for page in (good, bad):
        press(page, "Subscribe cameras")
        pick(page, "Cameras", workshop.CAMERA)
        submit(page, "Subscribe")
        expect(page.get_by_role("list", name="Subscriptions")).to_contain_text("waiting")
    workshop.stream(shop, now_ms())
    expect(bad.get_by_role("list", name="Subscriptions")).to_contain_text("the moon is in the wrong phase")
    expect(bad.get_by_role("button", name="Retry")).to_be_visible()
    expect(good.get_by_role("list", name="Subscriptions")).to_contain_text("reached")
    press(good, "Read")
    expect(good.get_by_role("list", name="Results")).to_contain_text("objects")
    fits_a_phone(good)

    for page in (good, bad):
        press(page, "Unsubscribe")
        submit(page, "Unsubscribe")
        expect(page.get_by_role("list", name="Subscriptions")).to_have_count(0)
    owner = enter("/pipelines/view?name=moody", "developer")
    press(owner, "Withdraw")
    submit(owner, "Withdraw")
    expect(owner.get_by_text("withdrawn", exact=True)).to_be_visible()
