"""What a search could not see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from roadmesh.console import times
from roadmesh.console.asking.terms import Terms
from roadmesh.console.atlas import Pin
from roadmesh.console.widgets import paged, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1.query_pb2 import Coverage, Period

_GAPS_IN_POPUP = 4
_REASONS = {
    Coverage.REASON_DOWN: "down",
    Coverage.REASON_UNPROCESSED: "not analysed yet",
    Coverage.REASON_EXPIRED: "expired",
    Coverage.REASON_HIDDEN: "hidden from you",
    Coverage.REASON_REMOVED: "removed",
    Coverage.REASON_NOT_RECORDED: "not recorded",
}


def explain(coverage: Coverage, terms: Terms, mapped: bool = False) -> None:
    is_whole = coverage.watched and not (coverage.gaps or coverage.hidden_sources)
    with tag(
        "div", classes=f"coverage note {'good' if is_whole else 'warn'}", role="note", aria_label="Coverage"
    ):
        tag("strong", "Coverage. ")
        tag("span", coverage.summary)
        if coverage.gaps:
            hatched = ", hatched on the map" if mapped else ""
            with tag("details"):
                tag(
                    "summary",
                    f"{counted(len(coverage.gaps) + coverage.gaps_left_out, 'period')} with no data{hatched}",
                )
                if coverage.gaps_left_out:
                    tag("p", f"These are the longest {len(coverage.gaps):,}.")
                ends = _ends(terms.period, *coverage.gaps)
                paged(coverage.gaps, lambda gaps: _list(gaps, ends, terms.zone), 8)


def pins(coverage: Coverage, zone: str) -> Iterator[Pin]:
    """Cameras that should have been watching. Every recording has time before and after it."""
    by_camera = defaultdict(list)
    for gap in coverage.gaps:
        if gap.HasField("position") and gap.reason != Coverage.REASON_NOT_RECORDED:
            by_camera[gap.camera, gap.position.lat, gap.position.lon].append(gap)
    for (camera, lat, lon), gaps in by_camera.items():
        lines = [f"{_REASONS[gap.reason].capitalize()} {span(gap, zone)}" for gap in gaps[:_GAPS_IN_POPUP]]
        lines += [f"and {len(gaps) - _GAPS_IN_POPUP:,} more"] * (len(gaps) > _GAPS_IN_POPUP)
        yield Pin(at=(lat, lon), title=f"No data: {camera}", lines=lines, kind="no-data")


def span(period: Period | Coverage.Gap, zone: str) -> str:
    begins = [f"from {times.shown(period.from_ms, zone)}"] if period.HasField("from_ms") else []
    ends = [f"until {times.shown(period.to_ms, zone)}"] if period.HasField("to_ms") else []
    return " ".join(begins + ends) or "at any time"


def _ends(period: Period, *gaps: Coverage.Gap) -> tuple[float, float]:
    """Of the bars. An open end gets a tenth of the width."""
    known = [
        getattr(one, end) for one in (period, *gaps) for end in ("from_ms", "to_ms") if one.HasField(end)
    ]
    first, last = min(known, default=0), max(known, default=0)
    margin = (last - first) / 10 or 1
    return first - margin * (not period.HasField("from_ms")), last + margin * (not period.HasField("to_ms"))


def _list(gaps: Sequence[Coverage.Gap], ends: tuple[float, float], zone: str) -> None:
    first, last = ends
    for gap in gaps:
        left = (gap.from_ms - first) / (last - first) if gap.HasField("from_ms") else 0
        right = (last - gap.to_ms) / (last - first) if gap.HasField("to_ms") else 0
        with tag("div", classes="gap"):
            tag("b", f"{gap.camera or 'All sources'}: {_REASONS.get(gap.reason, 'no data')} ")
            tag("span", span(gap, zone))
            with tag("div", classes="track"):
                tag("div").style(f"left: {left:.2%}; right: {right:.2%}")


def share(watched: float) -> str:
    """Never rounded to none or all."""
    return "<1%" if 0 < watched < 0.01 else ">99%" if 0.99 < watched < 1 else f"{watched:.0%}"
