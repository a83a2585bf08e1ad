"""DetectService."""

from grpc import ServicerContext, StatusCode

from roadmesh.config import BACKGROUND_DETECTOR
from roadmesh.domain.boxes import to_rect
from roadmesh.inference.models import Models
from roadmesh.inference.photo import MAX_SENT_PIXELS, decode_photo
from roadmesh.rpc.turns import Turns
from roadmesh.v1 import detect_pb2 as pb
from roadmesh.v1.detect_pb2_grpc import DetectServiceServicer


class DetectService(DetectServiceServicer):
    def __init__(self, models: Models, detector: str) -> None:
        self._models, self._detector = models, detector
        self._turns = Turns()

    def Detect(self, request: pb.DetectRequest, context: ServicerContext) -> pb.DetectResponse:
        if self._detector == BACKGROUND_DETECTOR:
            context.abort(StatusCode.FAILED_PRECONDITION, "this server's `background` detector needs video")
        with self._turns.take(context):
            self._models.check()  # The models themselves would wait a minute for Triton to come back.
            image = decode_photo(request.image, MAX_SENT_PIXELS)
            [found] = self._models.detector(self._detector).detect([image])
        return pb.DetectResponse(
            detections=[
                pb.DetectResponse.Detection(label=one.label, confidence=one.confidence, box=to_rect(one.box))
                for one in found
            ]
        )
