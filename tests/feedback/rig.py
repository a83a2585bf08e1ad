"""The feedback service on a store, called as a local command calls it."""

import numpy as np

from roadmesh.access.caller import Caller, caller, role_named
from roadmesh.config import Config
from roadmesh.feedback.service import FeedbackService
from roadmesh.query import queries
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.store.cutting import encoded
from roadmesh.v1 import feedback_pb2 as pb

RED_RIGHT = np.zeros((60, 100, 3), np.uint8)
RED_RIGHT[:, 50:] = (0, 0, 255)
CROP = encoded(RED_RIGHT)
RIGHT_HALF = pb.PictureBox(x=0.5, y=0, width=0.5, height=1)


class Feedback(LocalStub):
    def correct(self, id="a", **fields):
        return self.Correct(pb.CorrectRequest(sighting_id=id, **fields))

    def judge(self, id, candidate, same):
        return self.Judge(pb.JudgeRequest(sighting_id=id, candidate_id=candidate, same=same)).entry

    def undo(self, entry):
        return self.Undo(pb.UndoRequest(entry_id=entry.id))

    def history(self, id="a"):
        return list(self.GetFeedback(pb.GetFeedbackRequest(sighting_id=id)).entries)

    def listed(self, **fields):
        return [one for page in self.ListFeedback(pb.ListFeedbackRequest(**fields)) for one in page.entries]


def feedback_on(store, folder, **settings):
    act_as_local_user("case 7")
    return Feedback(FeedbackService(store, Config(data=folder, **settings)))


def act_as(name, role="consumer", purpose=""):
    caller.set(Caller(name, role_named(role), purpose))


def route(store, plate):
    return [one.id for one in queries.trajectory(store, plate)]
