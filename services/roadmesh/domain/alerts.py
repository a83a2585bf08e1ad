"""Alerts as people ask for them, and as commands, webhooks and disclosures give them. None is unknown."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.structs import plain, plain_number
from roadmesh.domain.times import format_time
from roadmesh.v1.alerts_pb2 import Alert, AlertFilter, AlertObject, Hit


def kind_name(kind: int) -> str:
    return enum_word(Alert.Kind, kind).replace(" ", "_")


KINDS = {kind_name(kind): kind for kind in Alert.Kind.values() if kind}
VERDICTS = {enum_word(Alert.Verdict, verdict): verdict for verdict in Alert.Verdict.values() if verdict}


def alert_filter(
    kinds: Iterable[str] = (),
    names: Iterable[str] = (),
    cameras: Iterable[str] = (),
    plate: str = "",
    verdicts: Iterable[str] = (),
) -> AlertFilter:
    return AlertFilter(
        kinds=[_chosen(KINDS, word, "kind") for word in kinds],
        verdicts=[_chosen(VERDICTS, word, "verdict") for word in verdicts],
        names=names,
        cameras=cameras,
        plate=plate,
    )


def _chosen(choices: Mapping[str, Any], word: str, what: str) -> Any:
    if (key := re.sub("[ -]", "_", word.strip().lower())) not in choices:
        raise InputError(f"{word!r} is no {what} of alert; use {', '.join(choices)}")
    return choices[key]


def alert_row(alert: Alert) -> dict[str, Any]:
    is_placed = alert.HasField("position")
    return {
        "id": alert.id,
        "cursor": alert.cursor,
        "kind": kind_name(alert.kind),
        "name": alert.name,
        "summary": alert.summary,
        "time": format_time(alert.time_ms),
        "raised": format_time(alert.raised_ms),
        "historical": alert.historical,
        "camera": alert.camera or None,
        "lat": alert.position.lat if is_placed else None,
        "lon": alert.position.lon if is_placed else None,
        "recording": alert.recording or None,
        "objects": [_object_row(one) for one in alert.objects],
        "values": plain(alert.values),
        "hits": [_hit_row(hit) for hit in alert.hits],
        "verdict": enum_word(Alert.Verdict, alert.verdict) if alert.verdict else None,
        "reviewed_by": alert.reviewed_by or None,
        "reviewed": _time(alert.reviewed_ms),
        "note": alert.review_note or None,
    }


def _object_row(one: AlertObject) -> dict[str, Any]:
    texts = ("sighting", "camera", "label", "color", "plate", "direction")
    return {
        "id": one.id,
        **{name: getattr(one, name) or None for name in texts},
        "time": _time(one.time_ms),
        "confidence": round(one.confidence, 3) if one.HasField("confidence") else None,
        "box": [plain_number(side) for side in one.box] or None,
    }


def _hit_row(hit: Hit) -> dict[str, Any]:
    return {
        "watchlist": hit.watchlist,
        "plate": hit.plate,
        "near": hit.near,
        "owner": hit.owner or None,
        "reason": hit.reason or None,
        "expires": _time(hit.expires_ms),
    }


def _time(time_ms: int) -> str | None:
    return format_time(time_ms) if time_ms else None
