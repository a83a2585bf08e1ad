"""Where the real test data is. It is read in place, and is no part of this repository."""

import os
from pathlib import Path

SHARED_DATA = Path(os.environ.get("ROADMESH_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
