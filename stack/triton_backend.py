"""An `onnxruntime` back end for a Triton that has only the Python one. It runs in Triton's environment."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
import triton_python_backend_utils as triton  # type: ignore[import-not-found]


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        config = json.loads(args["model_config"])
        options = ort.SessionOptions()
        # Threads that spin between calls would take the cores from the services.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        path = Path(args["model_repository"], args["model_version"], "model.onnx")
        self._session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        _compare(config["input"] + config["output"], self._session.get_inputs() + self._session.get_outputs())
        self._input = config["input"][0]["name"]
        self._outputs = [output["name"] for output in config["output"]]

    def execute(self, requests: list[Any]) -> list[Any]:
        """Triton's batcher brings together only requests of one shape."""
        parts = [triton.get_input_tensor_by_name(request, self._input).as_numpy() for request in requests]
        outputs = self._session.run(self._outputs, {self._input: np.concatenate(parts)})
        cuts = np.cumsum([len(part) for part in parts])[:-1]
        return [
            triton.InferenceResponse(list(map(triton.Tensor, self._outputs, arrays)))
            for arrays in zip(*(np.split(output, cuts) for output in outputs), strict=True)
        ]


def _compare(configured: list[dict[str, Any]], found: list[Any]) -> None:
    """NVIDIA's back end refuses a model whose tensors are not as configured, so this one must too."""
    wanted = {tensor["name"]: [-1, *map(int, tensor["dims"])] for tensor in configured}
    shapes = {tensor.name: [n if isinstance(n, int) else -1 for n in tensor.shape] for tensor in found}
    if shapes != wanted:
        raise triton.TritonModelException(f"the model has {shapes}, and its configuration {wanted}")
