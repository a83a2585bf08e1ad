"""Masks, from the configuration to the frames."""

import numpy as np
import pytest
import yaml

from roadmesh.config import Config
from roadmesh.decode import decode_stage
from roadmesh.decode.masking import Masker
from roadmesh.domain.arrays import on_host
from roadmesh.domain.errors import InputError
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb
from tests.decode.clips import KINDS, film, frames, recording
from tests.gpu import DEVICES, arrays_on

TOP_RIGHT = (((0.5, 0), (1, 0), (1, 0.5), (0.5, 0.5)),)


def load(tmp_path, masks):
    (path := tmp_path / "site.yaml").write_text(yaml.safe_dump({"cameras": {"gate": {"masks": masks}}}))
    return Config.load(path).cameras["gate"].masks


def test_box_becomes_its_corners_beside_a_polygon(tmp_path):
    assert load(tmp_path, [[0.5, 0, 0.5, 0.5], [[0, 0], [1, 0], [0, 1]]]) == (
        *TOP_RIGHT,
        ((0, 0), (1, 0), (0, 1)),
    )


@pytest.mark.parametrize(
    ("masks", "cause"),
    [
        ([0, 0, 1, 1], "should be a list of masks, such as"),
        ([[10, 10, 200, 100]], "mask 1 has 10; give fractions"),
        ([[0, 0, 1, 1], [0.5, 0.5, 0.9, 0.9]], "mask 2 reaches past .* not two corners"),
        ([[0, 0, 0, 1]], "has no area"),
        ([[0, 0, "nan", 1]], "has nan"),
        ([[0, 0, "wide", 1]], "should be a box"),
        ([[]], "should be a box"),
        ([[[0, 0], [1, 1]]], "needs 3 to 100 corners, and has 2"),
        ([[[0, 0], [1, 1], [1, 0], [0, 1]]], "sides that cross"),
        ([[0, 0, 1, 1]] * 101, "at most 100 masks"),
    ],
)
def test_bad_mask_is_refused_with_its_cause(tmp_path, masks, cause):
    with pytest.raises(InputError, match=f"cameras.gate.masks: .*{cause}"):
        load(tmp_path, masks)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("shape", [(40, 60), (40, 60, 3)])
def test_overlapping_masks_blank_a_copy_and_little_more(device, shape):
    image = arrays_on(device).full(shape, 200, np.uint8)
    masked = on_host(Masker((*TOP_RIGHT, ((0.6, 0.1), (0.9, 0.1), (0.9, 0.4))))(image))
    assert not masked[:20, 30:].any() and (masked[23:] == 200).all() and (masked[:, :27] == 200).all()
    assert on_host(image).all()


@pytest.mark.parametrize(
    ("decoder", "device"),
    [("pyav", "cpu"), ("dali", "cpu"), pytest.param("dali", "cuda", marks=pytest.mark.cuda)],
)
def test_nothing_behind_a_mask_of_the_upright_picture_is_seen_or_counts_as_motion(tmp_path, decoder, device):
    arrays_on(device)
    pictures = np.full((25, 160, 256, 3), 120, np.uint8)
    pictures[1::2, 96:, 144:] = 250  # It flashes at the top right, once it is turned.
    path = film(tmp_path / "v.mov", pictures, **KINDS["mjpeg.avi"], options={}, rotation_deg=90)
    stage = decode_stage(Config(decoder=decoder, device=device, sample_fps=25))
    unmasked = stage.parameters()
    stage.conceal(TOP_RIGHT, count_only=False)
    found = frames(
        r for batch in Worker(stage).feed(list(RecordingSource([recording(path)]).read(0))) for r in batch
    )
    assert [r.marker.status for r in found] == [pb.FRAME_STATUS_ANALYSED] * 3 + [
        pb.FRAME_STATUS_UNCHANGED
    ] * 22
    flashing = found[1].pixels[:]
    assert flashing.shape == (256, 160, 3) and not flashing[:128, 80:].any() and flashing[132:].all()
    assert stage.parameters() != unmasked
