"""The detector on a GPU, against the same weights on the CPU."""

from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
import torch

from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.decode import decode_stage
from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.arrays import on_host
from roadmesh.domain.boxes import as_boxes, iou
from roadmesh.domain.plates import plate_key
from roadmesh.inference.calibration import calibration_picture
from roadmesh.inference.models import Models
from roadmesh.inference.pretrained import PretrainedDetector
from roadmesh.inference.torch_cuda import TorchCudaNetwork, in_half_precision
from roadmesh.ingest.segments import RecordingSource
from tests.decode.clips import counting, recording
from tests.decode.clips import frames as frames_of
from tests.decode.test_live import fed
from tests.gpu import arrays_on
from tests.inference.tiny import tiny_detector
from tests.support import refusal, roadmesh, rows, shared

DALI = Config(decoder="dali", device="cuda", sample_fps=25)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no CUDA GPU")


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a CUDA GPU")
def test_asking_for_a_missing_gpu_is_an_error():
    assert "no CUDA GPU" in refusal("models", "--device", "cuda")


@needs_gpu
@pytest.mark.cuda
def test_half_precision_finds_what_the_cpu_finds_in_a_batch_of_mixed_sizes():
    frames = []
    for clip in ("plate-uk-roundabout", "cctv-junction-cars-truck", "dashcam-highway-two-cars"):
        with av.open(str(shared(f"video/{clip}.mp4"))) as video:
            frames += [frame.to_ndarray(format="bgr24") for frame in list(video.decode(video=0))[::20]]
    gpu = Models(Config(device="cuda")).detector(DEFAULT_DETECTOR)
    cpu = Models(Config(device="cpu", precision="f32")).detector(DEFAULT_DETECTOR)
    assert "fp16" in gpu.network.description
    for on_gpu, on_cpu in zip(gpu.detect(frames), cpu.detect(frames), strict=True):
        clear = as_boxes([found.box for found in on_cpu if found.confidence > 0.95])
        assert len(clear)
        assert iou(clear, as_boxes([found.box for found in on_gpu])).max(axis=1).min() > 0.75


@needs_gpu
@pytest.mark.cuda
def test_process_takes_the_gpu_by_itself_and_reads_the_same_plates(tmp_path):
    command = (
        "process",
        shared("video/plate-fr-dashcam-rain.mp4"),
        "--at",
        "1,2",
        "--start",
        "2026-03-01T08:00Z",
    )
    assert "fp16" in roadmesh(*command, "--data", tmp_path / "gpu").stderr
    plates = [
        plate_key(row["plate"]) for row in rows("sightings", "--data", tmp_path / "gpu") if row["plate"]
    ]
    assert sorted(set(plates) - {"DS749ZA"}) == ["EJ728LY", "FG173ZW", "FL124XR", "FL920KF"]
    assert len(plates) == len(set(plates))


@pytest.fixture
def pictures():
    """Of two shapes."""
    return [[calibration_picture(seed, *size) for seed in range(16)] for size in ((160, 96), (96, 128))]


def outputs_of(module, pictures):
    with torch.inference_mode():
        return [output.numpy() for output in module(torch.from_numpy(np.stack(pictures)))]


def test_batch_norms_keep_their_values_in_half_precision(tmp_path, pictures):
    module = PretrainedDetector(str(tiny_detector(tmp_path)))
    frozen = [layer for layer in module.modules() if "Frozen" in type(layer).__name__]
    for layer in frozen:
        for values in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
            values += 0.2 * torch.rand_like(values)
    expected = outputs_of(module, pictures[0][:2])
    half = in_half_precision(module)
    assert sum(isinstance(layer, torch.nn.BatchNorm2d) for layer in half.modules()) == len(frozen) > 0
    for ours, theirs in zip(outputs_of(half, pictures[0][:2]), expected, strict=True):
        assert np.allclose(ours, theirs, atol=0.01)


@needs_gpu
@pytest.mark.cuda
@pytest.mark.parametrize("arrays", ["cpu", "cuda"])
def test_outputs_outlast_later_batches_of_any_size_and_shape(tmp_path, pictures, arrays):
    xp, name = arrays_on(arrays), str(tiny_detector(tmp_path))
    network, reference = TorchCudaNetwork(PretrainedDetector(name)), PretrainedDetector(name)
    batches = [alike[-count:][::step] for step in (1, -1) for count in (3, 16, 1, 4) for alike in pictures]
    results = [network.run([xp.asarray(picture) for picture in batch]) for batch in batches]
    for batch, result in zip(batches, results, strict=True):
        for ours, theirs in zip(zip(*result, strict=True), outputs_of(reference, batch), strict=True):
            assert isinstance(ours[0], xp.ndarray)
            assert np.allclose(on_host(xp.stack(ours)), theirs, atol=0.01)


@needs_gpu
@pytest.mark.cuda
@pytest.mark.parametrize("kind", ["rt_detr", "rt_detr_v2", "d_fine"])
def test_other_detectors_run_in_half_precision(tmp_path, pictures, kind):
    """With random weights, rounding changes which queries are chosen, so boxes cannot be compared."""
    detector = Models(Config(device="cuda")).detector(str(tiny_detector(tmp_path, kind)))
    for scores, boxes in detector.network.run(pictures[0][:3]):
        assert (scores.shape, boxes.shape) == ((12, 4), (12, 4))
        assert 0 <= scores.min() < scores.max() <= 1
        assert 0 <= boxes.min() < boxes.max() <= 1


@needs_gpu
@pytest.mark.cuda
@pytest.mark.parametrize("decoder", ["pyav", "dali"])
def test_cameras_go_on_decoding_while_detectors_meet_new_shapes(tmp_path, decoder):
    xp, name = arrays_on("cuda"), str(tiny_detector(tmp_path / "tiny"))
    detectors = [Models(Config(device="cuda")).detector(name) for _ in range(2)]

    def camera(number):
        path = counting(tmp_path / f"{number}.mp4", size=(192 + 64 * number, 256))
        stage = DecodeStage(25, xp) if decoder == "pyav" else decode_stage(DALI)
        segments = list(RecordingSource([recording(path)]).read(0))
        images = [record.pixels for record in frames_of(fed(stage, segments))]
        return [len(detectors[number % 2].detect(images[:count])) for count in (1, 2, 3, 7)]

    with ThreadPoolExecutor(4) as cameras:
        assert list(cameras.map(camera, range(12))) == [[1, 2, 3, 7]] * 12
