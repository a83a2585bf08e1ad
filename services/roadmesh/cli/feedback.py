"""`roadmesh feedback`."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.files import save
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.scope import From, To, period_of
from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, parse_time
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import feedback_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.feedback_pb2_grpc import FeedbackServiceStub

app = typer.Typer(help="Corrects sightings, judges candidates, and exports both.", no_args_is_help=True)

_Sighting = Annotated[str, typer.Argument(metavar="SIGHTING_ID", callback=utf8)]
_Candidate = Annotated[str, typer.Argument(metavar="CANDIDATE_ID", callback=utf8, help="Its sighting's id.")]
_Reason = Annotated[str, typer.Option(metavar="TEXT", callback=utf8, help="Why. It is kept in the history.")]
_Frame = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="The kept video's frame at this time, in place of the crop."),
]
_COLUMNS = ("id", "time", "user", "sighting", "kind", "before", "after", "other", "state", "reason")


@app.command()
def correct(
    sighting: _Sighting,
    plate: Annotated[
        str | None, typer.Option("--plate", metavar="PLATE", callback=utf8, help="'' if it cannot be read.")
    ] = None,
    color: Annotated[
        str | None, typer.Option("--color", metavar="COLOR", callback=utf8, help="'' if it cannot be told.")
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(
            "--label", "--type", metavar="TYPE", callback=utf8, help="car, truck, bus or motorcycle."
        ),
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="In fractions of `roadmesh feedback picture`.")
    ] = None,
    frame: _Frame = None,
    reason: _Reason = "",
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Corrects a sighting's plate, colour, type or box, in every search. The original is kept."""
    config = settings(config_file, server, data=data, timezone=timezone)
    if frame is not None and box is None:
        raise InputError("--frame says which picture --box is on, so give --box too")
    drawn = None if box is None else _box(box, _frame_ms(config, frame))
    request = pb.CorrectRequest(
        sighting_id=sighting, plate=plate, color=color, label=label, box=drawn, reason=reason
    )
    with _open(config, purpose) as service:
        _show(service.Correct(request).entries, as_json, "The sighting already has that, so nothing changed.")


def _judging(name: str, same: bool, summary: str) -> None:
    @app.command(name, help=summary)
    def judge(
        sighting: _Sighting,
        candidate: _Candidate,
        reason: _Reason = "",
        purpose: shared.Purpose = "",
        as_json: shared.Json = False,
        server: shared.ServerAddress = None,
        data: shared.Data = None,
        config: shared.ConfigFile = None,
    ) -> None:
        request = pb.JudgeRequest(sighting_id=sighting, candidate_id=candidate, same=same, reason=reason)
        with _open(settings(config, server, data=data), purpose) as service:
            _show([service.Judge(request).entry], as_json)


_judging("confirm", True, "Says that a candidate is the same vehicle. Neither sighting changes.")
_judging("reject", False, "Says that a candidate is another vehicle.")


@app.command()
def undo(
    entry: Annotated[str, typer.Argument(metavar="ENTRY_ID", callback=utf8)],
    reason: _Reason = "",
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Takes back a correction or a verdict. What it replaced stands again."""
    with _open(settings(config, server, data=data), purpose) as service:
        _show([service.Undo(pb.UndoRequest(entry_id=entry, reason=reason)).entry], as_json)


@app.command("list")
def list_(
    sighting: Annotated[
        str | None, typer.Argument(metavar="[SIGHTING_ID]", callback=utf8, help="Only this one's.")
    ] = None,
    user: Annotated[str, typer.Option(metavar="NAME", callback=utf8, help="Only this user's.")] = "",
    start: From = None,
    end: To = None,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Lists corrections and verdicts, newest first. The period is of when they were made."""
    config = settings(config_file, server, data=data, timezone=timezone)
    period = period_of(config, start, end, False)
    with _open(config, purpose) as service:
        if sighting is None:
            pages = service.ListFeedback(pb.ListFeedbackRequest(user=user, period=to_period(period)))
            entries = (entry for page in pages for entry in page.entries)
        else:
            entries = (
                one
                for one in reversed(service.GetFeedback(pb.GetFeedbackRequest(sighting_id=sighting)).entries)
                if user in ("", one.made.user) and period.from_ms <= one.made.time_ms < period.to_ms
            )
        _show(entries, as_json, "There is no such feedback.")


@app.command()
def picture(
    sighting: _Sighting,
    out: Annotated[Path, typer.Argument(metavar="OUT.jpg")],
    frame: _Frame = None,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Saves the picture that a sighting's box is corrected on."""
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.GetPictureRequest(sighting_id=sighting, frame_ms=_frame_ms(config, frame))
    with _open(config, purpose) as service:
        save(out, [service.GetPicture(request).jpeg])
    emit([{"file": str(out)}], as_json, ["file"])


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new one.")],
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Writes the feedback as a training set: images, COCO boxes, plates, attributes and pairs."""
    from roadmesh.feedback.unpacking import unpack

    with _open(settings(config, server, data=data), purpose) as service:
        about = unpack(folder, lambda: service.ExportTrainingSet(pb.ExportTrainingSetRequest()))
    row = {"folder": str(folder), **{name: n for name, n in about.items() if name not in ("format", "made")}}
    emit([row], as_json, list(row))
    say("It may show plates, and neither `erase` nor retention reaches it. Delete it when you have done.")


def _open(config: Config, purpose: str) -> AbstractContextManager["FeedbackServiceStub"]:
    from roadmesh.feedback.service import FeedbackService
    from roadmesh.v1.feedback_pb2_grpc import FeedbackServiceStub

    return connected(config, FeedbackServiceStub, FeedbackService, purpose)


def _frame_ms(config: Config, frame: str | None) -> int | None:
    with blame("--frame"):
        return None if frame is None else parse_time(frame, config.zone)


def _box(text: str, frame_ms: int | None) -> pb.PictureBox:
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--box: {text!r} is not four numbers, such as 0.1,0.2,0.8,0.7") from None
    return pb.PictureBox(x=x, y=y, width=width, height=height, frame_ms=frame_ms)


def _show(entries: Iterable[pb.FeedbackEntry], as_json: bool, empty: str = "") -> None:
    emit(map(_row, entries), as_json, _COLUMNS, empty)


def _row(entry: pb.FeedbackEntry) -> dict[str, object]:
    def signed(signature: pb.FeedbackEntry.Signature) -> dict[str, object]:
        why = {"reason": signature.reason or None, "purpose": signature.purpose or None}
        return {"time": format_time(signature.time_ms), "user": signature.user, **why}

    is_undone = entry.HasField("undone")
    return {
        "id": entry.id,
        "sighting": entry.sighting_id,
        "kind": enum_word(pb.FeedbackEntry.Kind, entry.kind),
        "before": entry.before or None,
        "after": entry.after or None,
        "other": entry.other_id or None,
        "frame": format_time(entry.box.frame_ms) if entry.box.HasField("frame_ms") else None,
        "state": "undone" if is_undone else "standing" if entry.standing else "replaced",
        **signed(entry.made),
        "undone": signed(entry.undone) if is_undone else None,
    }
