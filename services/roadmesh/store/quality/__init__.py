"""How well each camera sees: the size of its plates, how many are read, and whether its view has changed."""

from roadmesh.store.quality.examiner import Examiner
from roadmesh.store.quality.figures import Quality, accept_view, qualities

__all__ = ["Examiner", "Quality", "accept_view", "qualities"]
