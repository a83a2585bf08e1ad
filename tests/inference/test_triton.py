"""The model repository and the client, with a real Triton."""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from google.protobuf import text_format
from PIL import Image
from tritonclient.grpc import InferenceServerClient
from tritonclient.grpc.model_config_pb2 import ModelConfig

from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.inference import cache, export
from roadmesh.inference.calibration import calibration_picture
from roadmesh.inference.models import Models
from roadmesh.inference.triton.label import Label
from roadmesh.inference.triton.repository import TEMPLATES, fill
from stack import StackError, certificates
from stack.triton import Triton, default_repository
from tests.inference.tiny import tiny_detector
from tests.scenes import Car, road
from tests.support import refusal

PICTURE = calibration_picture(100, 320, 192)
TINY = "detector_tiny"


class Site:
    """A Triton that demands client certificates, and serves a small detector of a fixed input size."""

    def __init__(self, folder):
        self.detector = str(tiny_detector(folder / "tiny", "rt_detr"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ROADMESH_MODELS", str(folder / "cache"))
            patch.setattr(cache, "_export", export.export)  # In this process, which has torch already.
            patch.setattr(export, "_CALIBRATION_PICTURES", 1)
            list(fill(folder / "repository", [self.detector]))
            local = Models(Config(device="cpu", precision="f32")).detector(self.detector)
        self.spec, self.expected = local.spec, local.network.run([local.prepare(PICTURE)])[0]
        self.files = files = certificates(folder / "secrets")
        self.tls = {"ca": files.ca, "certificate": files.client_certificate, "key": files.client_key}
        self.server = Triton(folder)
        self.server.repository = self.repository = folder / "repository"
        self.server.options = [
            "--grpc-use-ssl-mutual=true",
            f"--grpc-root-cert={files.ca}",
            f"--grpc-server-cert={files.certificate}",
            f"--grpc-server-key={files.key}",
        ]

    def models(self, stop=None, **settings):
        return Models(Config(triton={"address": self.server.address, "tls": self.tls} | settings), stop)

    def is_right(self, detector):
        (outputs,) = detector.network.run([detector.prepare(PICTURE)])
        return all(np.allclose(a, b, atol=1e-3) for a, b in zip(outputs, self.expected, strict=True))


@pytest.fixture(scope="module")
def _site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site = Site(folder)
    yield site
    site.server.kill()
    shutil.rmtree(folder)


@pytest.fixture
def site(_site):
    _site.server.start()
    return _site


@pytest.fixture
def log(heard):
    heard.set_level(logging.INFO, "roadmesh")
    return heard


def parse(path):
    return text_format.Parse(path.read_text(), ModelConfig())


def fault(attempt):
    with pytest.raises(UnavailableError) as raised:
        attempt()
    return str(raised.value)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("model", ["detector", "text_finder", "text_reader"])
def test_each_model_batches_and_has_a_tensorrt_configuration_with_the_same_tensors(model):
    plain, fast = (parse(TEMPLATES / model / name) for name in ("config.pbtxt", "configs/tensorrt.pbtxt"))
    for config in (plain, fast):
        assert config.backend == "onnxruntime" and config.max_batch_size > 1
        assert config.HasField("dynamic_batching")
    assert (fast.input, fast.output) == (plain.input, plain.output)
    (accelerator,) = fast.optimization.execution_accelerators.gpu_execution_accelerator
    assert (accelerator.name, accelerator.parameters["precision_mode"]) == ("tensorrt", "FP16")


def test_the_tensorrt_configuration_is_picked_by_name_and_never_falls_back_to_the_cpu(_site, tmp_path):
    config = parse(_site.repository / TINY / "configs/tensorrt.pbtxt")
    assert [list(sample.inputs["images"].dims) for sample in config.model_warmup] == 2 * [[96, 160, 3]]
    server = Triton(tmp_path)
    server.repository, server.options = _site.repository, ["--model-config-name=tensorrt"]
    try:
        with pytest.raises(StackError):
            server.start()
    finally:
        server.kill()
    assert "KIND_GPU but no GPUs are available" in server.log.read_text()


@pytest.mark.parametrize(
    ("model", "size"), [("detector_*", (96, 64)), ("text_finder", (128, 64)), ("text_reader", (96, 48))]
)
def test_a_graph_gives_the_same_in_a_batch_as_alone(model, size):
    """NVIDIA's back end runs a whole batch at once. The stack's does not."""
    session = onnxruntime.InferenceSession(*default_repository().glob(f"{model}/*/model.onnx"))
    pictures = np.stack([calibration_picture(seed, *size) for seed in range(3)])
    together = session.run(None, {"images": pictures})
    for index, picture in enumerate(pictures):
        for alone, batched in zip(session.run(None, {"images": picture[None]}), together, strict=True):
            assert np.allclose(alone[0], batched[index], atol=1e-4)


def test_a_folder_that_it_did_not_fill_is_left_alone(tmp_path):
    shutil.copytree(TEMPLATES, tmp_path / "models")
    assert "name another folder" in refusal("models", "--repository", tmp_path / "models")
    assert not list(tmp_path.rglob("*.onnx"))


def test_two_detectors_cannot_share_a_name(tmp_path):
    with pytest.raises(InputError, match="would both be served as detector_best"):
        list(fill(tmp_path, ["/day/best", "/night/best"]))


def test_cameras_share_batches(triton):
    finder = Models(Config(triton=triton)).text_finder
    client = InferenceServerClient(triton.address)

    def counts():
        (stats,) = client.get_inference_statistics("text_finder").model_stats
        return np.array([stats.inference_count, stats.execution_count])

    pictures = [calibration_picture(seed, 256, 128) for seed in range(12)]
    alone = [finder.network.run([picture])[0][0] for picture in pictures]
    before = counts()
    with ThreadPoolExecutor(len(pictures)) as cameras:
        together = list(cameras.map(lambda picture: finder.network.run([picture])[0][0], 4 * pictures))
    until(lambda: (counts() - before)[0] >= 48)  # Triton counts a request after it has answered.
    inferences, executions = counts() - before
    assert executions <= inferences - 12
    assert np.allclose(together, 4 * alone, atol=1e-4)


def test_a_client_needs_no_cache_torch_or_openvino(triton, tmp_path):
    frame = road()
    Car("KT482HX", {0: 260}).draw(frame, 0)
    Image.fromarray(frame[..., ::-1]).save(tmp_path / "car.png")
    (tmp_path / "site.yaml").write_text(f"triton: {{address: '{triton.address}'}}")
    without = "import sys; sys.modules.update(torch=None, openvino=None, onnx=None)"
    command = [sys.executable, "-c", f"{without}; from roadmesh.cli.main import main; main()"]
    result = subprocess.run(
        [*command, "plates", "car.png", "--config", "site.yaml", "--json"],
        cwd=tmp_path,
        env=os.environ | {"ROADMESH_MODELS": "cache"},
        capture_output=True,
        text=True,
    )
    assert "run by Triton" in result.stderr
    assert [plate["text"] for plate in json.loads(result.stdout)["plates"]] == ["KT482HX"]
    assert not (tmp_path / "cache").exists()


def test_a_detector_from_a_folder_is_served_over_tls_to_a_client_without_the_folder(site):
    detector = site.models().detector("/elsewhere/tiny")
    assert detector.spec == site.spec and detector.spec.size == (160, 96)
    assert site.is_right(detector)


def test_tls_fails_with_another_authority_no_certificate_or_none_at_all(site, tmp_path):
    for tls in (site.tls | {"ca": certificates(tmp_path).ca}, {"ca": site.files.ca}, None):
        with pytest.raises(UnavailableError, match=f"Triton at {site.server.address}"):
            site.models(tls=tls, wait_s=0).detector(site.detector)


def test_a_detector_that_is_not_served_is_named_with_those_that_are(site):
    with pytest.raises(InputError, match=f"for {DEFAULT_DETECTOR}; .*--repository.* {TINY}, text_finder"):
        site.models().detector(DEFAULT_DETECTOR)


def test_a_precision_that_triton_does_not_run_is_refused(triton):
    with pytest.raises(InputError, match="--precision int8: the detector is run by Triton"):
        Models(Config(triton=triton, precision="int8")).detector(DEFAULT_DETECTOR)


def test_a_frozen_server_meets_the_deadline(site):
    detector = site.models(timeout_s=2, wait_s=0).detector(site.detector)
    site.server.process().suspend()
    try:
        with pytest.raises(UnavailableError, match="Deadline Exceeded"):
            detector.detect([PICTURE])
    finally:
        site.server.process().resume()


def test_a_kill_is_waited_out_for_as_long_as_is_configured(site, log):
    stop = threading.Event()
    models = site.models(wait_s=300)
    patient, hasty, stopping = (
        each.detector(site.detector)
        for each in (models, site.models(wait_s=0.5), site.models(stop, wait_s=3000))
    )
    models.check()
    site.server.kill()
    with ThreadPoolExecutor(5) as cameras:
        waiting = [cameras.submit(site.is_right, patient) for _ in range(4)]
        waiting.append(cameras.submit(lambda: models.text_reader))
        until(lambda: "waiting up to 300 s" in log.text)
        stop.set()
        for attempt in (models.check, lambda: hasty.detect([PICTURE]), lambda: stopping.detect([PICTURE])):
            assert f"Triton at {site.server.address}" in fault(attempt)
        assert not any(future.done() for future in waiting)
        site.server.start()
        assert all(future.result() for future in waiting)
    models.check()
    assert log.text.count("waiting up to 300 s") == 1
    assert f"Triton at {site.server.address} answers again" in log.text


def test_a_server_that_comes_back_with_other_models_is_not_believed(site, tmp_path):
    models = site.models(wait_s=0)
    detector = models.detector(site.detector)
    changed = shutil.copytree(site.repository, tmp_path / "repository", copy_function=os.link)

    def edit(model, change):
        config = parse(path := changed / model / "config.pbtxt")
        change(config)
        path.unlink()
        path.write_text(text_format.MessageToString(config))

    def retrain(config):
        old = Label.model_validate_json(config.parameters["roadmesh"].string_value)
        new = old.model_copy(update={"weights": "other"})
        (changed / TINY / str(old.version)).rename(changed / TINY / str(new.version))
        config.parameters["roadmesh"].string_value = new.model_dump_json()
        config.version_policy.specific.versions[:] = [new.version]

    edit(TINY, retrain)
    edit("text_finder", lambda config: config.parameters.clear())
    site.server.kill()
    site.server.repository = changed
    try:
        site.server.start()
        assert site.models().detector(site.detector).identity.startswith("other")
        with pytest.raises(InputError, match="text_finder is not from this version of roadmesh"):
            _ = site.models().text_finder
        until(lambda: "if its weights were changed, restart roadmesh" in fault(models.check))
        assert TINY in fault(lambda: detector.detect([PICTURE]))
    finally:
        site.server.kill()
        site.server.repository = site.repository
