import subprocess
import sys

# The race is only at a process's first use, and is lost now and then, so it is run in many forks.
_RACE = """
import os, signal, sys, threading
import roadmesh.inference.openvino_cpu
import openvino as ov

def read(tensor):
    ready.append(tensor)
    while len(ready) < 4:
        pass
    tensor.data

sys.setswitchinterval(1e-6)
for _ in range(60):
    if not os.fork():
        signal.alarm(20)
        ready = []
        threads = [threading.Thread(target=read, args=[ov.Tensor(ov.Type.f32, [1])]) for _ in range(4)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        os._exit(0)
    assert os.wait()[1] == 0, "it hung"
"""


def test_first_results_of_a_process_can_be_read_by_several_threads_at_once():
    subprocess.run([sys.executable, "-c", _RACE], check=True)
