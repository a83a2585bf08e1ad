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
        if args["model_name"].startswith("text_"):
            options.intra_op_num_threads = 1  # So small that waking a second thread costs what it gains.
        path = Path(args["model_repository"], args["model_version"], "model.onnx")
        self._session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        _compare(config["input"] + config["output"], self._session.get_inputs() + self._session.get_outputs())
        self._input = config["input"][0]["name"]
        self._outputs = [output["name"] for output in config["output"]]

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self._answer(triton.get_input_tensor_by_name(r, self._input).as_numpy()) for r in requests]

    def _answer(self, pictures: Any) -> Any:
        """A CPU is quicker one picture at a time, which fits its caches."""
        results = [self._session.run(self._outputs, {self._input: picture[None]}) for picture in pictures]
        outputs = map(np.concatenate, zip(*results, strict=True))
        return triton.InferenceResponse(list(map(triton.Tensor, self._outputs, outputs)))


def _compare(configured: list[dict[str, Any]], found: list[Any]) -> None:
    """NVIDIA's back end refuses a model whose tensors are not as configured, so this one must too."""
    wanted = {tensor["name"]: [-1, *map(int, tensor["dims"])] for tensor in configured}
    shapes = {tensor.name: [n if isinstance(n, int) else -1 for n in tensor.shape] for tensor in found}
    if shapes != wanted:
        raise triton.TritonModelException(f"the model has {shapes}, and its configuration {wanted}")
