"""RecognizeService."""

from grpc import ServicerContext

from roadmesh.domain.boxes import to_rect
from roadmesh.inference.models import Models
from roadmesh.inference.photo import MAX_SENT_PIXELS, decode_photo
from roadmesh.recognize.photo import plates_in
from roadmesh.rpc.turns import Turns
from roadmesh.v1 import recognize_pb2 as pb
from roadmesh.v1.recognize_pb2_grpc import RecognizeServiceServicer


class RecognizeService(RecognizeServiceServicer):
    def __init__(self, models: Models, detector: str) -> None:
        self._models, self._detector = models, detector
        self._turns = Turns()

    def Recognize(self, request: pb.RecognizeRequest, context: ServicerContext) -> pb.RecognizeResponse:
        with self._turns.take(context):
            self._models.check()  # The models themselves would wait a minute for Triton to come back.
            found = plates_in(decode_photo(request.image, MAX_SENT_PIXELS), self._models, self._detector)
        return pb.RecognizeResponse(
            plates=[
                pb.RecognizeResponse.Plate(text=one.text, confidence=one.confidence, box=to_rect(one.box))
                for one in found
            ]
        )
