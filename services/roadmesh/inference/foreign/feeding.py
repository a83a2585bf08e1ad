"""Makes a model's inputs from (B, H, W, 3) BGR bytes."""

import onnx
from onnx import TensorProto, helper

from roadmesh.domain.errors import InputError
from roadmesh.inference.foreign.description import Description
from roadmesh.inference.foreign.graph import Graph
from roadmesh.inference.triton.graphs import dimensions


def feed(g: Graph, description: Description) -> tuple[int, int] | None:
    """Puts the steps before the model's own nodes. Gives the (width, height) that it must have, if any."""
    graph = g.model.graph
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [tensor for tensor in graph.input if tensor.name not in weights]
    pictures = [
        t for t in inputs if len(dims := dimensions(t)) == 4 and (3 in (dims[1], dims[3]) or dims[1] < 0)
    ]
    if len(pictures) != 1:
        shapes = ", ".join(f"{_called(tensor)} {tuple(dimensions(tensor))}" for tensor in inputs)
        raise InputError(
            f"it takes {shapes or 'nothing'}, and should take pictures, (1, 3, H, W) or (1, H, W, 3)"
        )
    batch, *rest = dimensions(pictures[0])
    if batch > 1:
        raise InputError(f"it takes {batch} pictures at once; export it for one, or for any number")
    in_planes = rest[2] != 3
    height, width = rest[1:] if in_planes else rest[:2]
    size = (width, height) if min(width, height) > 0 else description.size
    if size and description.size not in (None, size):
        raise InputError(f"it takes only {size[0]}x{size[1]}; leave --size out")
    own = len(graph.node)
    for tensor in inputs:
        kind = tensor.type.tensor_type.elem_type
        made = _pixels(g, description, kind, in_planes) if tensor is pictures[0] else _companion(g, tensor)
        g.name(g("Cast", made, to=kind), tensor.name)
    nodes = list(graph.node)
    del graph.node[:], graph.input[:]
    graph.node.extend(nodes[own:] + nodes[:own])
    width, height = size or (0, 0)
    shape = [
        1 if batch == 1 or description.layout == "boxes" else "batch",
        height or "rows",
        width or "columns",
        3,
    ]
    graph.input.append(helper.make_tensor_value_info("images", TensorProto.UINT8, shape))
    return size


def _pixels(g: Graph, description: Description, kind: int, in_planes: bool) -> str:
    pixels = g.floats("images")
    if description.channels == "rgb":
        pixels = g("Gather", pixels, [2, 1, 0], axis=3)
    if kind != TensorProto.UINT8:  # A model that takes bytes scales them itself.
        if max(description.mean) > 255 / description.scale:
            raise InputError("--mean is above the brightest pixel; for levels from 0 to 255, give --scale 1")
        mean, std = ([float(n * description.scale) for n in ns] for ns in (description.mean, description.std))
        pixels = g("Div", g("Sub", pixels, mean), std)
    return g("Transpose", pixels, perm=[0, 3, 1, 2]) if in_planes else pixels


def _companion(g: Graph, tensor: onnx.ValueInfoProto) -> str:
    """The second inputs of Hugging Face's exports, and of RT-DETR's and D-FINE's own."""
    if _called(tensor) == "pixel_mask":
        sides = dimensions(tensor)[1:]
        return g("Expand", [1], g.batched(*sides) if min(sides) > 0 else g.sizes(0, 1, 2))
    if _called(tensor) == "orig_target_sizes":
        return g("Expand", g.sizes(2, 1), g.batched(2))
    raise InputError(f"it has an input {_called(tensor)}, and roadmesh cannot know what belongs there")


def _called(tensor: onnx.ValueInfoProto) -> str:
    return tensor.name.partition("/")[2]
