"""Neural networks: protocols, the back ends that run them, and the model cache."""

import sys

# Importing OpenVINO or NNCF reports usage to their maker. Both use a stub when this module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
