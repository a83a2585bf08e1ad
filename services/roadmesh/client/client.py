"""The calls that a program makes of a mesh."""

import threading
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Self, TypeVar

from pydantic import ValidationError

from roadmesh import rpc
from roadmesh.client import convert
from roadmesh.client.alerts import Alert, StandingQuery, Subscription, to_alert, to_query
from roadmesh.client.pipelines import Pipelines
from roadmesh.client.results import Results
from roadmesh.client.values import (
    Camera,
    Cell,
    Count,
    Detection,
    Imported,
    Match,
    Plate,
    Row,
    Sighting,
    Status,
)
from roadmesh.config.rpc import Server
from roadmesh.config.section import faults
from roadmesh.domain.alerts import alert_filter
from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import to_ms
from roadmesh.rpc.messages import pages
from roadmesh.v1 import (
    alerts_pb2,
    control_pb2,
    detect_pb2,
    index_pb2,
    ingest_pb2,
    query_pb2,
    recognize_pb2,
    status_pb2,
    watch_pb2,
)
from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub
from roadmesh.v1.control_pb2_grpc import ControlServiceStub
from roadmesh.v1.detect_pb2_grpc import DetectServiceStub
from roadmesh.v1.index_pb2_grpc import IndexServiceStub
from roadmesh.v1.ingest_pb2_grpc import IngestServiceStub
from roadmesh.v1.query_pb2_grpc import QueryServiceStub
from roadmesh.v1.recognize_pb2_grpc import RecognizeServiceStub
from roadmesh.v1.status_pb2_grpc import StatusServiceStub
from roadmesh.v1.watch_pb2_grpc import WatchServiceStub

_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")


class Client:
    """One connection, which threads may share. Times need a time zone.

    A call raises InputError if it would fail again, and UnavailableError if it is worth repeating.
    An iterator raises them as it is read.
    """

    def __init__(
        self,
        address: str,
        *,
        api_key: str | None = None,
        tls: bool = False,
        ca: str | Path | None = None,
        certificate: str | Path | None = None,
        key: str | Path | None = None,
        timeout_s: float = 600,
        purpose: str = "",
    ) -> None:
        """`api_key` defaults to ROADMESH_API_KEY. Any of the three PEM files turns `tls` on.

        `purpose` is the reason or case that the audit log gives for each search.
        """
        files = {"ca": ca, "certificate": certificate, "key": key}
        secure = files if tls or any(files.values()) else None
        try:
            server = Server.model_validate(
                {"address": address, "api_key": api_key, "tls": secure, "timeout_s": timeout_s}
            )
        except ValidationError as error:
            raise InputError(faults(error, lambda name: f"{name}: ")) from None
        self._address = address
        self._channel = rpc.channel(server, purpose)
        self._query = QueryServiceStub(self._channel)
        self._control = ControlServiceStub(self._channel)
        self._watch = WatchServiceStub(self._channel)
        self._alerts = AlertServiceStub(self._channel)
        self._closed = threading.Event()
        self.pipelines = Pipelines(self._channel, address)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def status(self) -> Status:
        reply = self._call(StatusServiceStub(self._channel).GetStatus, status_pb2.GetStatusRequest())
        return Status(version=reply.version, services=tuple(reply.services), faults=dict(reply.faults))

    def sightings(
        self,
        *,
        camera: str | None = None,
        area: Area | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        present: bool = False,
    ) -> Results[Sighting]:
        """Oldest first. `start` is included and `end` is not. With `present` they test the whole stay."""
        request = query_pb2.SightingsRequest(camera=camera, **convert.search(area, start, end, present))
        return Results(self._stream(self._query.Sightings, request), convert.sightings)

    def trajectory(
        self,
        plate: str,
        *,
        area: Area | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        present: bool = False,
    ) -> Results[Sighting]:
        """Where a plate has been, oldest first."""
        request = query_pb2.TrajectoryRequest(plate=plate, **convert.search(area, start, end, present))
        return Results(self._stream(self._query.Trajectory, request), convert.sightings)

    def search(
        self,
        plate: str = "",
        *,
        near: bool = False,
        camera: str | None = None,
        label: str | None = None,
        color: str | None = None,
        area: Area | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        present: bool = False,
        limit: int = 1000,
    ) -> Results[Match]:
        """The best first. In `plate`, ? is one character and * is any. `near` allows one wrong."""
        wanted = query_pb2.Filter(camera=camera, labels=filter(None, [label]), colors=filter(None, [color]))
        if not 0 < limit < 2**32:
            raise InputError(f"a limit of {limit} is out of range")
        request = query_pb2.SearchRequest(
            plate=plate, near=near, filter=wanted, limit=limit, **convert.search(area, start, end, present)
        )
        return Results(
            self._stream(self._query.Search, request), lambda page: map(convert.match, page.matches)
        )

    def crop(self, sighting_id: str) -> bytes:
        """The best view of the vehicle, as a JPEG."""
        return self._call(self._query.GetCrop, query_pb2.GetCropRequest(sighting_id=sighting_id)).jpeg

    def count(
        self,
        *,
        area: Area | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        present: bool = False,
    ) -> Count:
        reply = self._call(
            self._query.Count, query_pb2.CountRequest(**convert.search(area, start, end, present))
        )
        return Count(
            vehicles=reply.vehicles,
            identified=reply.identified,
            unidentified=reply.unidentified,
            no_data=reply.no_data,
            coverage=convert.coverage(reply.coverage),
        )

    def congestion(
        self,
        area: Area,
        rows: int,
        cols: int,
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        present: bool = False,
    ) -> Results[Cell]:
        """Every cell, row by row from the south-west."""
        from roadmesh.domain.grid import Grid  # With NumPy, which no other call needs.

        Grid(area, rows, cols)  # Refuses numbers that the request could not hold.
        request = query_pb2.CongestionRequest(
            rows=rows, cols=cols, **convert.search(area, start, end, present)
        )
        return Results(
            self._stream(self._query.Congestion, request), lambda page: map(convert.cell, page.cells)
        )

    def import_rows(self, rows: Iterable[Row], *, source: str = "", private: bool = False) -> Imported:
        """The same rows again add nothing. After a bad row, those before it may have been stored."""
        requests = (
            index_pb2.ImportRequest(rows=page, source=source, private=private)
            for page in pages(map(convert.row, rows))
        )
        with rpc.translated(self._address):
            reply = rpc.upload(IndexServiceStub(self._channel).Import, requests)
        return Imported(imported=reply.imported, duplicates=reply.duplicates, not_vehicles=reply.not_vehicles)

    def detect(self, image: bytes) -> list[Detection]:
        """`image` is a picture's file, such as a JPEG."""
        reply = self._call(DetectServiceStub(self._channel).Detect, detect_pb2.DetectRequest(image=image))
        return [
            Detection(label=one.label, confidence=one.confidence, box=convert.box(one.box))
            for one in reply.detections
        ]

    def recognize(self, image: bytes) -> list[Plate]:
        """Every plate in a picture's file, best first."""
        request = recognize_pb2.RecognizeRequest(image=image)
        reply = self._call(RecognizeServiceStub(self._channel).Recognize, request)
        return [
            Plate(text=one.text, confidence=one.confidence, box=convert.box(one.box)) for one in reply.plates
        ]

    def push_frame(
        self,
        camera: str,
        jpeg: bytes,
        *,
        time: datetime | None = None,
        at: tuple[float, float] | None = None,
        bearing_deg: float | None = None,
    ) -> None:
        """Adds a picture to a camera's live stream. By default it is from now, and the camera's own place."""
        request = ingest_pb2.PushFrameRequest(
            camera=camera, jpeg=jpeg, position=convert.position(at, bearing_deg)
        )
        if time:
            request.time.FromDatetime(convert.aware(time))
        self._call(IngestServiceStub(self._channel).PushFrame, request)

    def cameras(self) -> Iterator[Camera]:
        """In order of id."""
        for reply in self._stream(self._control.ListCameras, control_pb2.ListCamerasRequest()):
            yield convert.camera(reply.camera)

    def register_camera(
        self,
        id: str,
        *,
        name: str | None = None,
        url: str | None = None,
        at: tuple[float, float] | None = None,
        bearing_deg: float | None = None,
        nmea_url: str | None = None,
        group: str = "",
        update: bool = False,
    ) -> Camera:
        """With `update`, changes the camera if it exists: None keeps a setting, and "" clears it."""
        place = convert.position(at, bearing_deg)
        camera = control_pb2.Camera(id=id, name=name, url=url, position=place, nmea_url=nmea_url, group=group)
        request = control_pb2.RegisterCameraRequest(camera=camera, update=update)
        return convert.camera(self._call(self._control.RegisterCamera, request).camera)

    def pause_cameras(self, *ids: str) -> None:
        self._call(self._control.PauseCameras, control_pb2.PauseCamerasRequest(ids=ids))

    def resume_cameras(self, *ids: str) -> None:
        self._call(self._control.ResumeCameras, control_pb2.ResumeCamerasRequest(ids=ids))

    def remove_cameras(self, *ids: str, force: bool = False) -> None:
        """Their sightings stay. `force` gives up video that is not yet indexed."""
        self._call(self._control.RemoveCameras, control_pb2.RemoveCamerasRequest(ids=ids, force=force))

    def add_query(
        self,
        name: str,
        text: str,
        *,
        users: Iterable[str] = (),
        everyone: bool = False,
        expires: datetime | None = None,
        replace: bool = False,
    ) -> StandingQuery:
        """Its alerts go to the caller and admins, and to `users` or `everyone`."""
        query = watch_pb2.StandingQuery(
            name=name,
            text=text,
            audience=alerts_pb2.Audience(users=convert.several(users), everyone=everyone),
            expires_ms=to_ms(convert.aware(expires)) if expires else None,
        )
        request = watch_pb2.AddQueryRequest(query=query, replace=replace)
        return to_query(self._call(self._watch.AddQuery, request).query)

    def queries(self) -> list[StandingQuery]:
        return list(
            map(to_query, self._call(self._watch.ListQueries, watch_pb2.ListQueriesRequest()).queries)
        )

    def remove_query(self, name: str) -> None:
        self._call(self._watch.RemoveQuery, watch_pb2.RemoveQueryRequest(name=name))

    def subscribe(
        self,
        cursor: str = "",
        *,
        kinds: Iterable[str] = (),
        names: Iterable[str] = (),
        cameras: Iterable[str] = (),
        plate: str = "",
        historical: bool = False,
    ) -> Subscription:
        """The alerts after `cursor`: by default those raised from now on, and with "0" all that are kept."""
        wanted = alert_filter(convert.several(kinds), convert.several(names), convert.several(cameras), plate)
        request = alerts_pb2.SubscribeAlertsRequest(filter=wanted, cursor=cursor, with_historical=historical)
        return Subscription(self._alerts, request, self._address, self._closed)

    def alert_crop(self, alert_id: str, index: int = 0) -> bytes:
        """A JPEG of one of its objects."""
        if not 0 <= index < 2**32:
            raise InputError(f"an index of {index} is out of range")
        request = alerts_pb2.GetAlertCropRequest(id=alert_id, index=index)
        return self._call(self._alerts.GetAlertCrop, request).jpeg

    def review_alert(self, alert_id: str, verdict: str, note: str = "") -> Alert:
        """`verdict` is "confirmed", "dismissed" or "unconfirmed"."""
        [chosen] = alert_filter(verdicts=[verdict]).verdicts
        request = alerts_pb2.ReviewAlertRequest(id=alert_id, verdict=chosen, note=note)
        return to_alert(self._call(self._alerts.ReviewAlert, request).alert)

    def _call(self, method: Callable[[_Request], _Reply], request: _Request) -> _Reply:
        with rpc.translated(self._address):
            return method(request)

    def _stream(self, method: Callable[[_Request], Iterable[_Reply]], request: _Request) -> Iterator[_Reply]:
        with rpc.translated(self._address):
            yield from method(request)
