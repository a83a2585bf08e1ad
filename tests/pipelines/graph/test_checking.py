"""A pipeline is refused before anything runs, with the node and the line."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.pipelines.graph import MAX_BYTES, VEHICLES_YAML, Catalogue, Edge, built_in, check, inspect, read

GOOD = """\
name: trucks
nodes:
  decode:
  neural:
    stage: detect
    inputs: [decode]
  filter:
    inputs: [neural]
    parameters:
      labels: [truck]
      min_confidence: 0.5
  track:
    inputs: [filter]
  recognize:
    inputs: [decode, filter, track]
"""
MANUAL = Path(__file__).parents[3] / "docs" / "pipelines.md"


@pytest.fixture
def catalogue(tmp_path):
    return Catalogue(Config(data=tmp_path))


@pytest.mark.parametrize(
    ("old", "new", "node", "line", "cause"),
    [
        ("stage: detect", "stage: detcet", "neural", 5, "there is no stage 'detcet'; did you mean detect?"),
        ("    stage: detect\n", "", "neural", 4, "it has no `stage`"),
        ("inputs: [neural]", "inputs: [filter]", "filter", 8, "cycle: filter -> filter"),
        ("inputs: [filter]", "inputs: [decode]", "track", 13, "track needs detections; add neural or filter"),
        ("inputs: [filter]", "inputs: [filter, neural]", "track", 13, "join them with a merge node"),
        ("inputs: [neural]", "inputs: [nueral]", "filter", 8, "no node 'nueral'; did you mean neural?"),
        ("[decode, filter, track]", "[filter, track]", "recognize", 15, "needs frames; add decode"),
        ("[decode, filter, track]", "[decode, neural, track]", "recognize", 15, "the detections of filter"),
        ("min_confidence", "min_confidense", "filter", 11, "did you mean min_confidence?"),
        ("0.5", "50", "filter", 11, "parameter min_confidence: '50' should be less than or equal to 1"),
        ("0.5", ".nan", "filter", 11, "min_confidence"),
        ("[truck]", "[lorry]", "filter", 10, "'lorry' should be 'car', 'truck'"),
        ("parameters:", "params:", "filter", 9, "did you mean parameters?"),
        ("labels: [truck]", "min_confidence: 0", "filter", 11, "is given twice, first on line 10"),
        ("  track:\n", "  filter:\n  track:\n", "filter", 12, "filter is given twice, first on line 7"),
        ("  decode:\n", "  decode:\n  other: {stage: decode}\n", "other", 4, "one decode node"),
        ("  decode:\n", "  decode: {parameters: {masks: []}}\n", "decode", 3, "unknown parameter 'masks'"),
        ("name: trucks", "name: ../trucks", None, 1, "the name should be"),
        ("name: trucks", "name: trucks\nresults: [trakc]", None, 2, "did you mean track?"),
        ("  track:", "\ttrack:", None, 12, "not valid YAML: indent with spaces"),
        ("0.5", "!!python/name:os.system", None, 11, "no tags"),
    ],
)
def test_a_fault_has_its_node_and_line_and_is_the_only_one(catalogue, old, new, node, line, cause):
    (fault,) = inspect(GOOD.replace(old, new), catalogue).faults
    assert (fault.node, fault.line) == (node, line)
    assert cause in fault.message


def test_a_long_cycle_and_a_type_mismatch_are_both_named_and_the_graph_can_still_be_drawn(catalogue):
    pipeline = inspect(GOOD.replace("inputs: [decode]", "inputs: [track]"), catalogue)
    assert [str(fault) for fault in pipeline.faults] == [
        "line 6, node neural: track gives tracks, but detect takes frames",
        "line 6, node neural: it is in a cycle: neural -> filter -> track -> neural",
    ]
    assert len(pipeline.nodes) == 5 and Edge("track", "neural", "") in pipeline.edges


def test_nodes_are_put_in_order_and_the_last_is_the_result(catalogue):
    nodes = "track: {inputs: detect}, detect: {inputs: decode}, decode: "
    pipeline = check(f"{{name: a, nodes: {{{nodes}}}}}", catalogue)
    assert ([node.name for node in pipeline.nodes], pipeline.results) == (
        ["decode", "detect", "track"],
        ("track",),
    )


@pytest.mark.parametrize("model", ["/etc", "../models", "~/x", "somebody/detr", "a.onnx", "{folder}"])
def test_a_model_must_be_one_that_the_site_names(tmp_path, model):
    cameras = {"a": {"detector": "own/detr"}, "b": {"detector": str(tmp_path)}}
    catalogue = Catalogue(Config.model_validate({"data": tmp_path, "cameras": cameras}))
    text = GOOD.replace("stage: detect", "stage: detect\n    parameters: {model: '%s'}")
    assert check(text % "own/detr", catalogue).node("neural").parameters == {"model": "own/detr"}
    (fault,) = inspect(text % model.format(folder=tmp_path), catalogue).faults
    assert "is not a detector that this site has configured or registered" in fault.message
    assert str(tmp_path) not in str(catalogue.kinds())


def test_plug_ins_are_checked_by_their_own_types_and_parameters(catalogue, faulty_plugins):
    text = GOOD + "  count: {inputs: [filter], parameters: {label: car}}\n  total: {inputs: [count]}\n"
    assert check(text, catalogue).results == ("recognize", "total")
    wrong = text.replace("{label:", "{lable:").replace("[count]", "[filter]")
    assert [str(fault) for fault in inspect(wrong, catalogue).faults] == [
        "line 16, node count: unknown parameter 'lable'; did you mean label?",
        "line 17, node total: filter gives detections, but total takes faulty.Count",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_or_a_web_page_is_the_same(catalogue, tmp_path, encoding):
    (path := tmp_path / "p.yaml").write_bytes(
        GOOD.replace("\n", "\r\n").replace("  ", "\xa0 ").encode(encoding)
    )
    assert read(path, catalogue).nodes == check(GOOD, catalogue).nodes


LAUGHS = "a: &a [x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"#" * (MAX_BYTES + 1), "at most 65,536 bytes"),
        (b"name: caf\xe9", "line 1: not UTF-8"),
        (b"", "it needs `nodes:`"),
        (b"[" * 5000, "nested"),
        (b"a: &a [*a]", "nested"),
        (LAUGHS.encode(), "more than 10,000 values"),
        (b"name: a\nnodes:\n" + b"".join(b"  n%d:\n" % n for n in range(33)), "at most 32 nodes"),
    ],
    ids=range(7),
)
def test_a_file_past_a_limit_is_refused_by_name(catalogue, tmp_path, content, cause):
    (path := tmp_path / "p.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{cause}"):
        read(path, catalogue)


PIECES = st.sampled_from(
    [*"[]{}:,-&*!|>'\"#?\n\t \0\ud800", "null", "<<: ", '"\\ud800"', "decode", "merge", "inputs", "zones: "]
)


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, len(GOOD)), st.integers(0, 12), PIECES), min_size=1, max_size=3))
def test_a_damaged_pipeline_is_refused_or_else_every_input_is_fed(edits):
    text = GOOD
    for at, length, piece in edits:
        text = text[:at] + piece + text[at + length :]
    pipeline = inspect(text, Catalogue(Config()))
    assert pipeline.faults or all(
        len(n.kind.inputs) == len(list(filter(None, n.feeds))) for n in pipeline.nodes
    )


def test_checking_imports_no_model_library():
    code = "from roadmesh.pipelines.graph import *; import sys; built_in(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert "roadmesh.pipelines.graph.checking" in loaded.split()
    assert {"torch", "openvino", "transformers", "tritonclient", "av"}.isdisjoint(loaded.split())


def test_the_manual_has_the_built_in_pipeline_sound_examples_and_every_parameter(catalogue):
    manual = MANUAL.read_text()
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert VEHICLES_YAML in examples and len(examples) > 1
    assert built_in().name in {check(example, catalogue).name for example in examples}
    for kind in (kind for kind in catalogue.kinds() if kind.built_in):
        assert all(f"`{name}`" in manual for name in (kind.name, *kind.schema["properties"]))
