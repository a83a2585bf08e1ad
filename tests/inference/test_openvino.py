import subprocess
import sys

_FIRST_TENSORS = """
import threading
import roadmesh.inference.openvino_cpu
import openvino as ov
together = threading.Barrier(8)
def read(tensor):
    together.wait()
    tensor.data
for tensor in [ov.Tensor(ov.Type.f32, [1]) for _ in range(8)]:
    threading.Thread(target=read, args=[tensor]).start()
"""


def test_first_results_of_a_process_can_be_read_by_several_threads_at_once():
    subprocess.run([sys.executable, "-c", _FIRST_TENSORS], check=True, timeout=60)
