"""Clips and cases, which the browser fetches by their addresses."""

import json
from contextlib import suppress
from datetime import UTC, datetime

from fastapi import Response
from fastapi.responses import JSONResponse
from google.protobuf.json_format import MessageToDict
from starlette.datastructures import QueryParams

from roadmesh.access.caller import NoPurposeError
from roadmesh.console import times
from roadmesh.console.asking.files import download, file_name
from roadmesh.console.frame import route
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import sentence
from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.domain.times import moment_of
from roadmesh.v1 import video_pb2 as pb
from roadmesh.v1.query_pb2 import Period
from roadmesh.video.moments import SOON

PLAY, CLIP, CASE = "/video/play", "/export/clip", "/export/case"
_NONE_KEPT = "no video is kept: "


@route(PLAY)
async def _play(visit: Visit) -> Response:
    """The whole file, so that seeking needs no further call and the audit log gets one entry."""
    request = _clip_request(visit.request.query_params)
    request.playable.extend(visit.request.query_params.get("codecs", "").split(","))
    try:
        replies = await visit.collect(visit.services.video.GetClip, request)
    except (InputError, UnavailableError) as error:
        advice = times.shown_in(sentence(str(error).removeprefix(_NONE_KEPT)), visit.zone)
        return JSONResponse({"title": _title(error), "advice": advice, "soon": SOON in advice}, 404)
    clip = replies[0].clip
    about = MessageToDict(clip, always_print_fields_with_no_presence=True)
    about |= {"zone": visit.zone, "notes": [times.shown_in(note, visit.zone) for note in replies[-1].notes]}
    about["soon"] = any(SOON in note for note in replies[-1].notes)
    content = b"".join(reply.data for reply in replies)
    return Response(content, 200, {"roadmesh-clip": json.dumps(about)}, clip.media_type)


@route(CLIP)
async def _clip(visit: Visit) -> Response:
    request = _clip_request(visit.request.query_params)
    parts = visit.stream(visit.services.video.GetClip, request)
    clip = (await anext(parts)).clip
    return await download(parts, file_name("clip", moment_of(clip.from_ms), clip.suffix), clip.media_type)


@route(CASE)
async def _case(visit: Visit) -> Response:
    asked = visit.request.query_params
    request = pb.ExportCaseRequest(
        sighting_ids=asked.getlist("sighting"),
        alert_ids=asked.getlist("alert"),
        plate=asked.get("plate"),
        period=Period(from_ms=_number(asked, "from_ms"), to_ms=_number(asked, "to_ms")),
        title=visit.purpose.strip()[:200],
        before_s=_number(asked, "around"),
        after_s=_number(asked, "around"),
    )
    parts = visit.stream(visit.services.cases.ExportCase, request)
    return await download(parts, file_name("case", datetime.now(UTC), "zip"), "application/zip")


def _clip_request(asked: QueryParams) -> pb.GetClipRequest:
    around_s = _number(asked, "around")
    return pb.GetClipRequest(
        sighting_id=asked.get("sighting"),
        alert_id=asked.get("alert"),
        before_s=around_s,
        after_s=around_s,
        only_moment=True,
    )


def _number(asked: QueryParams, name: str) -> int | None:
    if name not in asked:
        return None
    with suppress(ValueError):
        if abs(number := int(asked[name])) < 2**62:
            return number
    raise InputError(f"{name} should be a whole number")


def _title(error: Exception) -> str:
    if isinstance(error, NotFoundError):
        return "No video is kept"
    if isinstance(error, NoPurposeError):
        return "State your purpose"
    return (
        "The services did not answer" if isinstance(error, UnavailableError) else "The video cannot be shown"
    )
