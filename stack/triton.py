"""Triton on the CPU: the server in NVIDIA's PyTriton wheel, with roadmesh's default models."""

import hashlib
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from stack.component import HOST, Component
from stack.install import installed, run

_VERSION = "0.7.0"
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_CHECKOUT = Path(__file__).parents[1]


class Triton(Component):
    name = "triton"
    repository: Path | None = None
    """Served in place of the default models."""
    options: Sequence[str] = ()
    """More of tritonserver's options, such as those for TLS."""

    def command(self) -> Sequence[str | Path]:
        home = _server(_environment())
        backends = self.folder / "backends"
        (backends / "onnxruntime").mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).with_name("triton_backend.py"), backends / "onnxruntime/model.py")
        if not (backends / "python").is_symlink():
            (backends / "python").symlink_to(home / "backends/python")
        self._free_memory()
        return [
            home / "bin/tritonserver",
            f"--model-repository={self.repository or default_repository()}",
            f"--backend-directory={backends}",
            f"--backend-config=python,shm-region-prefix-name={self._memory_prefix}",
            # It would start Python twice for each model.
            "--disable-auto-complete-config",
            "--exit-timeout-secs=5",
            "--allow-http=false",
            f"--grpc-address={HOST}",
            f"--grpc-port={self.port()}",
            f"--metrics-address={HOST}",
            f"--metrics-port={self.port('metrics')}",
            "--allow-gpu-metrics=false",
            *self.options,
        ]

    def environment(self) -> Mapping[str, str]:
        return {
            # The back end takes its packages from the first Python on the path.
            "PATH": f"{_environment() / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(Path(sys.base_prefix, "lib")),
            "CUDA_VISIBLE_DEVICES": "",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def kill(self) -> None:
        super().kill()
        self._free_memory()

    @property
    def _memory_prefix(self) -> str:
        return f"roadmesh_triton_{self.port()}_"

    def _free_memory(self) -> None:
        """A killed Triton leaves its shared memory behind."""
        for region in Path("/dev/shm").glob(f"{self._memory_prefix}*"):
            region.unlink(missing_ok=True)


def default_repository() -> Path:
    """Filled again whenever what it is made from changes."""
    inference = _CHECKOUT / "services/roadmesh/inference"
    sources = sorted(_CHECKOUT.glob("models/**/*.pbtxt"))
    sources += [inference / f"triton/{name}.py" for name in ("graphs", "label", "repository")]
    state = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:8]
    return installed(
        f"triton-models-{state}",
        lambda folder: run(sys.executable, "-m", "roadmesh", "models", "--repository", folder),
    )


def _environment() -> Path:
    def fill(folder: Path) -> None:
        uv = (sys.executable, "-m", "uv")
        run(*uv, "venv", "--no-config", "--python", sys.executable, folder)
        install = (*uv, "pip", "install", "--compile-bytecode", "--python", folder)
        run(*install, "--no-deps", f"nvidia-pytriton=={_VERSION}")
        # With NumPy 2, a model reports that it is ready and returns empty tensors.
        run(*install, "onnxruntime==1.32.0", "numpy<2")
        home = _server(folder)
        shutil.copy(
            home / f"python_backend_stubs/{_PYTHON}/triton_python_backend_stub", home / "backends/python"
        )

    return installed(f"pytriton-{_VERSION}-python{_PYTHON}", fill)


def _server(environment: Path) -> Path:
    return environment / f"lib/python{_PYTHON}/site-packages/pytriton/tritonserver"
