"""The detector on a GPU, against the same weights on the CPU."""

import av
import pytest

from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import as_boxes, iou
from roadmesh.domain.plates import plate_key
from roadmesh.inference.models import Models
from tests.support import refusal, roadmesh, rows, shared

torch = pytest.importorskip("torch")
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
