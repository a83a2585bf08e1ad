"""Write a stage of your own. docs/plugins.md describes it.

Only these names and `roadmesh.plugins.testing` are public.
"""

from roadmesh.plugins.stage import Stage
from roadmesh.plugins.training import TrainingSet
from roadmesh.plugins.values import Box, Detection, Frame, Object, Picture, Track

__all__ = ["Box", "Detection", "Frame", "Object", "Picture", "Stage", "Track", "TrainingSet"]
