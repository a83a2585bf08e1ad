"""Exports and crops, which the browser fetches by their addresses."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from fastapi import Response
from fastapi.responses import StreamingResponse
from nicegui import ui

from roadmesh.console.asking.terms import Terms
from roadmesh.console.frame import route
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, tag
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.v1 import query_pb2 as pb

_FORMATS = {
    "csv": ("CSV", pb.ExportRequest.FORMAT_CSV, "text/csv; charset=utf-8"),
    "geojson": ("GeoJSON", pb.ExportRequest.FORMAT_GEOJSON, "application/geo+json"),
    "gpx": ("GPX", pb.ExportRequest.FORMAT_GPX, "application/gpx+xml"),
}
# Browsers have a clipboard only on HTTPS and on loopback.
_COPY = """async () => {
  try {
    await navigator.clipboard.writeText(location.href);
    Quasar.Notify.create("The link is copied. Whoever opens it searches as themselves.");
  } catch { prompt("Copy this link", location.href); }
}"""
# The purpose may have been typed since the search.
_WITH_PURPOSE = """({currentTarget: link}) => {
  const address = new URL(link.href);
  address.searchParams.set("purpose", document.querySelector(".purpose input").value);
  link.href = address;
}"""


def offer_exports(path: str, question: Callable[[Terms], pb.ExportRequest]) -> None:
    @route(f"/export{path}")
    async def export(visit: Visit) -> Response:
        terms = Terms(visit.request.query_params)
        if (suffix := terms["format"]) not in _FORMATS:
            raise InputError(f"the formats are {', '.join(_FORMATS)}")
        request = question(terms)
        _, request.format, media_type = _FORMATS[suffix]
        name = file_name(request.WhichOneof("question") or "search", datetime.now(UTC), suffix)
        return await download(visit.stream(visit.services.query.Export, request), name, media_type)


def file_name(kind: str, time: datetime, suffix: str) -> str:
    """With no plate, which would stay in the browser's list of downloads."""
    return f"roadmesh-{kind}-{time:%Y%m%dT%H%M%SZ}.{suffix}"


async def download(parts: AsyncGenerator[Any, None], name: str, media_type: str) -> Response:
    """Each part has `data`. The route's path must begin with /export/."""
    # Before the status is sent. A later failure breaks the connection, so no short file passes for whole.
    first = await anext(parts, None)

    async def body() -> AsyncIterator[bytes]:
        async with aclosing(parts):
            yield first.data if first else b""
            async for part in parts:
                yield part.data

    return StreamingResponse(
        body(), 200, {"content-disposition": f'attachment; filename="{name}"'}, media_type
    )


def export_link(name: str, href: str) -> None:
    # A tab of its own, which closes if a file comes, and otherwise says why none did.
    export = link(name, href, target="_blank", aria_label=f"Export as {name}")
    export.on("click", js_handler=_WITH_PURPOSE)


def sharing(path: str, terms: Terms, has_points: bool) -> ui.element:
    with tag("div", classes="sharing", role="group", aria_label="Export and share") as row:
        for suffix, (name, *_) in _FORMATS.items():
            if has_points or suffix != "gpx":
                export_link(name, terms.changed(format=suffix).link(f"/export{path}"))
        copy = ui.button(icon="link").props('flat dense size=sm aria-label="Copy link" title="Copy link"')
        copy.on("click", js_handler=_COPY)
    return row


def crop_address(sighting: pb.Sighting, purpose: str) -> str:
    """Empty for an imported row, since asking for a crop is audited."""
    return f"/crop?{urlencode({'id': sighting.id, 'purpose': purpose})}" if sighting.lineage else ""


@route("/crop")
async def _crop(visit: Visit) -> Response:
    request = pb.GetCropRequest(sighting_id=visit.request.query_params.get("id", ""))
    try:
        return Response(
            (await visit.call(visit.services.query.GetCrop, request)).jpeg, media_type="image/jpeg"
        )
    except NotFoundError:
        return Response(status_code=404)
