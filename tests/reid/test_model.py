"""The appearance model gives the same features on every back end."""

import numpy as np
import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.inference.appearance_torch import Backbone
from roadmesh.inference.models import Models
from roadmesh.inference.triton.repository import fill
from roadmesh.reid.features import Features
from stack.triton import Triton
from tests.reid.rig import crop

CROPS = [crop(vehicle) for vehicle in range(3)]


def agrees(models, usual):
    one, other = Features(models), Features(usual)
    cosines = one.of_crops(CROPS) @ other.of_crops(CROPS).T
    assert one.identity == other.identity, "or stored vectors and trained heads would not carry over"
    assert cosines.diagonal().min() > 0.999 > np.triu(cosines, 1).max()


def test_triton_agrees_with_openvino(tmp_path, default_models):
    server = Triton(tmp_path)
    server.repository = tmp_path / "repository"
    list(fill(server.repository, [], appearance=Config().reid.model))
    try:
        server.start()
        agrees(Models(Config(triton={"address": server.address})), default_models)
    finally:
        server.kill()


@pytest.mark.cuda
def test_cuda_agrees_with_openvino():
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("torch finds no CUDA GPU")
    agrees(Models(Config(device="cuda")), Models(Config(device="cpu")))


def test_model_of_another_kind_is_refused_by_its_setting(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "resnet"}')
    with pytest.raises(InputError, match=r"reid\.model: .* it is a resnet model"):
        Backbone(str(tmp_path))
