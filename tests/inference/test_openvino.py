import subprocess
import sys

import onnx.parser

# The race is only at a process's first use of NumPy through OpenVINO, so it needs a process of its own.
_RACE = """
import sys, threading
import roadmesh.inference.openvino_cpu
import openvino as ov

def read(tensor):
    ready.append(tensor)
    while len(ready) < 4:
        pass
    tensor.data

core, ready = ov.Core(), []
model = core.compile_model(sys.argv[1], "CPU")
sys.setswitchinterval(1e-6)
for tensor in [model.create_infer_request().output_tensors[0] for _ in range(4)]:
    threading.Thread(target=read, args=[tensor]).start()
"""


def test_first_results_of_a_process_can_be_read_by_several_threads_at_once(tmp_path):
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[2] y) { y = Relu(x) }'
    onnx.save(onnx.parser.parse_model(text), path := tmp_path / "relu.onnx")
    subprocess.run([sys.executable, "-c", _RACE, path], check=True, timeout=60)
