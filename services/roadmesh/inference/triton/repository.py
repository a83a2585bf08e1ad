"""Fills a Triton model repository: the configurations in models/, with weights."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from roadmesh.config.storage import Storage
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of
from roadmesh.inference.appearance import AppearanceModel, identity_of, prepared_appearance
from roadmesh.inference.cache import (
    TEXT_FINDER,
    TEXT_READER,
    PreparedDetector,
    prepared_detector,
    text_model,
)
from roadmesh.inference.openvino_cpu import detector_network, float_network
from roadmesh.inference.triton import graphs
from roadmesh.inference.triton.label import (
    APPEARANCE,
    DETECTOR,
    FINDER,
    PARAMETER,
    READER,
    Label,
    detector_model,
    detector_title,
)

# A wheel carries models/ beside this file. A checkout has it at the top.
_PACKED = Path(__file__).with_name("models")
TEMPLATES = _PACKED if _PACKED.is_dir() else Path(__file__).parents[4] / "models"
_CONFIG = "config.pbtxt"

_Prepare = Callable[[str], PreparedDetector]


def fill(
    repository: Path, detectors: Sequence[str], prepare: _Prepare = prepared_detector, appearance: str = ""
) -> Iterator[tuple[str, str, Path]]:
    """Gives the role, the name and the folder of each model, once it is written."""
    folders = {name: repository / detector_model(name) for name in detectors}
    for name, folder in folders.items():
        if other := next((n for n in folders if n != name and folders[n] == folder), None):
            raise InputError(f"{name} and {other} would both be served as {folder.name}; rename one")
    for folder in (*folders.values(), *(repository / model for model in _fixed(appearance))):
        if (folder / _CONFIG).exists():
            _check_own(folder / _CONFIG, (folder / _CONFIG).read_bytes())
    repository.mkdir(parents=True, exist_ok=True)
    for name, folder in folders.items():
        _write(folder, DETECTOR, *_detector(name, prepare(name)))
        yield "detector", name, folder
    finder, reader = text_model(TEXT_FINDER), text_model(TEXT_READER)
    label = Label(title=TEXT_FINDER, weights=sha256_of(finder))
    _write(repository / FINDER, FINDER, graphs.finder_graph(finder), label)
    yield "text finder", TEXT_FINDER, repository / FINDER
    model, characters = graphs.reader_graph(reader)
    label = Label(format=2, title=TEXT_READER, weights=sha256_of(reader), characters=characters)
    _write(repository / READER, READER, model, label)
    yield "text reader", TEXT_READER, repository / READER
    if appearance:
        _write(repository / APPEARANCE, APPEARANCE, *_appearance(appearance))
        yield "appearance", appearance, repository / APPEARANCE


def fill_bucket(
    bucket: Storage, detectors: Sequence[str], prepare: _Prepare = prepared_detector, appearance: str = ""
) -> Iterator[tuple[str, str, str]]:
    """As `fill`, by way of a temporary folder."""
    from roadmesh.storage import Blobs

    blobs = Blobs(bucket)
    for model in (*map(detector_model, detectors), *_fixed(appearance)):
        _check_own(f"{bucket.url}/{model}/{_CONFIG}", blobs.get(f"{model}/{_CONFIG}"))
    with TemporaryDirectory() as scratch:
        for role, name, folder in fill(Path(scratch), detectors, prepare, appearance):
            for pattern in ("*.onnx", "*.pbtxt"):
                blobs.put_many({path.relative_to(scratch).as_posix(): path for path in folder.rglob(pattern)})
            yield role, name, f"{bucket.url}/{folder.name}"


def _fixed(appearance: str) -> list[str]:
    return [FINDER, READER, APPEARANCE] if appearance else [FINDER, READER]


def _appearance(name: str) -> tuple[onnx.ModelProto, Label]:
    path, label = prepared_appearance(name), Label(title=detector_title(name), weights=identity_of(name))
    return graphs.appearance_graph(
        path, AppearanceModel(float_network(path, "f32"), label.weights).size
    ), label


def _check_own(place: object, config: bytes | None) -> None:
    if config is not None and f'"{PARAMETER}"'.encode() not in config:
        raise InputError(f"{place} was not written by this command, and would be lost; name another folder")


def _detector(name: str, prepared: PreparedDetector) -> tuple[onnx.ModelProto, Label, bool]:
    spec, weights = prepared.read_manifest()
    width, height = spec.input_size(1280, 720)
    # The export leaves the number of queries open.
    ((scores, _),) = detector_network(prepared, "f32").run([np.zeros((height, width, 3), np.uint8)])
    label = Label(title=detector_title(name), weights=weights, spec=spec)
    model, batches = graphs.detector_graph(prepared.onnx, *scores.shape)
    return model, label, batches


def _write(folder: Path, template: str, model: onnx.ModelProto, label: Label, batches: bool = True) -> None:
    """Weights first, so that a configuration never names a version that is not there."""
    _replace(folder / str(label.version) / "model.onnx", model.SerializeToString())
    for path in (TEMPLATES / template).rglob("*.pbtxt"):
        config = text_format.Parse(path.read_text(), ModelConfig())
        _complete(config, model, label)
        if not batches:
            config.max_batch_size = 1
            for sample in config.model_warmup:
                sample.batch_size = 1
        text = text_format.MessageToString(config, use_short_repeated_primitives=True, as_utf8=True)
        _replace(folder / path.relative_to(TEMPLATES / template), text.encode())


def _complete(config: ModelConfig, model: onnx.ModelProto, label: Label) -> None:
    shapes = {t.name: graphs.dimensions(t)[1:] for t in (*model.graph.input, *model.graph.output)}
    for tensor in (*config.input, *config.output):
        tensor.dims[:] = shapes[tensor.name]
    for sample in config.model_warmup:
        for name, given in sample.inputs.items():
            sizes = zip(shapes[name], given.dims, strict=True)
            given.dims[:] = [fixed if fixed > 0 else wanted for fixed, wanted in sizes]
    config.version_policy.specific.versions[:] = [label.version]
    config.parameters[PARAMETER].string_value = label.model_dump_json()


def _replace(path: Path, content: bytes) -> None:
    """A server that polls the repository never reads half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
