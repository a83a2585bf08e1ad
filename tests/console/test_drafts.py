"""What the pipeline editor does to a text, and where it puts the nodes."""

import json
import random
from itertools import combinations

import pytest

from roadmesh.config import Config
from roadmesh.console.building.arranging import arranged
from roadmesh.console.building.draft import Draft, Stages
from roadmesh.console.building.editing import put, value_of
from roadmesh.domain.errors import InputError
from roadmesh.pipelines.graph import Catalogue
from roadmesh.v1.pipelines_pb2 import RegisteredStage

STAGES = Catalogue(Config())
TEXT = """\
# For the bridge.
name: heavy
description: |
  Two lines,
  at least.
nodes:
    decode: {parameters: {sample_fps: 2}}  # slow traffic
    # The camera's own.
    detect:
        inputs:
        - decode

    filter:
        inputs: [detect]  # not the tracks
        parameters:
            labels: [truck]
            min_width_px: 40  # far lane
results: [filter]  # only that"""
COMMENTS = [line[line.index("#") :] for line in TEXT.splitlines() if "#" in line]


def draft(text=TEXT):
    return Draft(text, STAGES)


def test_a_changed_parameter_changes_only_its_own_characters():
    assert draft().with_parameter("filter", "min_width_px", "55") == TEXT.replace("40", "55")
    assert draft().with_parameter("decode", "sample_fps", "4") == TEXT.replace("fps: 2", "fps: 4")


def test_a_renamed_node_keeps_its_stage_its_readers_its_place_and_the_comments():
    text = draft(draft().renamed("detect", "cars")).renamed("filter", "big")
    pipeline = draft(text).pipeline
    assert [(n.name, n.stage, n.inputs) for n in pipeline.nodes[1:]] == [
        ("cars", "detect", ("decode",)),
        ("big", "filter", ("cars",)),
    ]
    assert (pipeline.results, pipeline.faults) == (("big",), ())
    assert all(comment in text for comment in COMMENTS)
    with pytest.raises(InputError, match="of its own"):
        draft().renamed("detect", "filter")


def test_a_removed_node_is_no_longer_read_or_a_result():
    assert "inputs" not in value_of(draft().removed("detect"))["nodes"]["filter"]
    assert draft(draft().removed("filter")).pipeline.results == ("detect",)


def test_a_new_node_reads_the_chosen_one_and_two_inputs_of_a_type_differ():
    merged = draft(draft().added("merge", STAGES.kind("merge"), after="detect"))
    assert merged.nodes["merge"].inputs == ("detect", "filter")
    assert draft().free_name("detect") == "detect-2"
    assert list(merged.lines("filter")) == [13, 14, 15, 16, 17]


def test_the_stages_are_those_of_the_site_and_not_of_this_machine():
    stages = Stages([RegisteredStage(name="elsewhere", outputs=[{"type": "far.Thing"}])])
    nodes = Draft("nodes:\n  elsewhere:\n  decode:\n", stages).nodes
    assert (nodes["elsewhere"].outputs, nodes["decode"].kind) == (("far.Thing",), None)


@pytest.mark.parametrize(
    "text", [TEXT, json.dumps(value_of(TEXT), indent="\t"), "nodes:\n  decode: &a {x: y}\n  filter: *a\n", ""]
)
def test_any_change_reads_back_as_it_was_made_and_touches_nothing_else(text):
    chance = random.Random(1)
    words = ["", "null", "~", "a: b", "# c", "045", "<<", "*a", "é\n🚗", "'\"", " x", "[", "- d"]
    for _ in range(60):
        before, node, key = (
            value_of(text) or {},
            chance.choice(["decode", "filter", "new"]),
            chance.choice("xy"),
        )
        value = chance.choice([chance.choice(words), chance.sample(words, 2), None])
        text = put(text, ("nodes", node, "parameters", key), value)
        after = value_of(text)
        assert after["nodes"][node]["parameters"].get(key) == value
        for whole in (before, after):
            whole.setdefault("nodes", {}).pop(node, None)
        assert after == before


def test_nodes_and_passing_wires_never_overlap_and_only_a_cycle_points_upwards():
    chance = random.Random(2)
    for _ in range(100):
        names = [str(number) for number in range(chance.randint(1, 10))]
        edges = [pair for pair in combinations(names, 2) if chance.random() < 0.3]
        widths = {name: chance.choice([100, 260]) for name in chance.sample(names, len(names))}
        places = arranged(widths, edges)
        assert all(places.tops[upper][1] < places.tops[lower][1] for upper, lower in edges)
        things = [(*places.tops[name], widths[name]) for name in names]
        things += [(*point, 0) for points in places.passes.values() for point in points]
        for (x1, y1, width1), (x2, y2, width2) in combinations(things, 2):
            assert y1 != y2 or abs(x1 - x2) > (width1 + width2) / 2
        assert arranged(widths, [*edges, (names[-1], names[0])]).tops.keys() == widths.keys()
