"""Making amendments, and bringing what is already stored into line with them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time
from roadmesh.privacy.finding import matching
from roadmesh.privacy.watching import remove_alerts
from roadmesh.rpc.messages import pages
from roadmesh.store import Store, coverage
from roadmesh.store.amendments import Amendment
from roadmesh.store.guard import note_barred
from roadmesh.store.results import Results
from roadmesh.store.rules import Rules
from roadmesh.store.search import Search

_FINISHED = "amendments.finished"
_SAME_START_MS = 1500  # Joining files moves a start by up to a second.


class Outcome(NamedTuple):
    sightings: int
    repeated: bool = False


def amend(store: Store, config: Config, asked: Amendment, dry_run: bool) -> Outcome:
    rules = Rules(store.shelves).refresh()
    while True:
        if same := _made_before(store, rules, asked):
            left = sum(map(same.holds_for, _covered(store, same)))
            if not dry_run:
                finish(store, config, rules)
            return Outcome(left, repeated=True)
        if not dry_run:
            finish(store, config, rules)
        amendment, count = _fitted(store, asked)
        if dry_run:
            return Outcome(count)
        if rules.amend(amendment):
            finish(store, config, rules)
            return Outcome(count)


def restore(store: Store, config: Config, asked: Amendment, dry_run: bool) -> None:
    rules = Rules(store.shelves).refresh()
    removals = [
        one
        for one in rules.amendments(asked.camera, asked.recording)
        if one.remove and one.from_ms < asked.to_ms and asked.from_ms < one.to_ms
    ]
    if not removals:
        raise NotFoundError("nothing was removed there, so there is nothing to restore")
    if not dry_run:
        finish(store, config, rules)
        if asked.recording and store.run_of(asked.recording):
            store.begin_run([asked.recording], "", "")  # Or `process` would pass over it as done.
        rules.cancel(removals)


def unfinished(store: Store, rules: Rules) -> list[Amendment]:
    done = {int(key) for key, _ in store.shelves.scan(_FINISHED)} if rules.version else set()
    return [one for one in rules.all_amendments() if one.number not in done]


def finish(store: Store, config: Config, rules: Rules) -> None:
    """Completes those that are under way or were cut short. Several processes may do so at once."""
    for amendment in unfinished(store, rules):
        if amendment.remove:
            remove_alerts(store, rules, amendment)
            _remove_results(Results(store.shelves, config), amendment)
        cameras = {amendment.camera, amendment.filmed_by}
        for page in pages(_covered(store, amendment)):
            cameras.update(old.camera for old in page if old.lineage)
            results = [(old, rules.applied_to(old)) for old in page]
            if gone := [old for old, new in results if new is None]:
                note_barred(store, gone)
                store.remove(old.id for old in gone)
            store.rewrite(new for old, new in results if new and new is not old)
        for camera in filter(None, cameras):
            coverage.drop_frames(store, camera, [amendment.recording] if amendment.recording else None)
        store.shelves.put(_FINISHED, {str(amendment.number): b""})


def _remove_results(results: Results, amendment: Amendment) -> None:
    if amendment.recording:
        results.remove_recording(amendment.recording)
    elif amendment.camera:
        results.remove_period(amendment.camera, amendment.from_ms, amendment.to_ms, amendment.number)


def _covered(store: Store, amendment: Amendment) -> Iterator[Sighting]:
    search = Search(period=Period(amendment.from_ms, amendment.to_ms), camera=amendment.camera)
    return matching(store, search, recording=amendment.recording)


def _made_before(store: Store, rules: Rules, asked: Amendment) -> Amendment | None:
    """Only a shift or a recording's removal, since making any other again does no harm."""
    own = rules.amendments(asked.camera, asked.recording)
    if asked.recording and (removal := next((one for one in own if one.remove), None)):
        if not asked.remove:
            raise InputError("it was removed; bring it back with --restore first")
        return removal
    shifts = [one for one in own if one.shift_ms and one.asked_ms == asked.asked_ms]
    if not shifts or (last := shifts[-1]).shift_ms != asked.shift_ms:
        return None
    if last.while_start_ms and (first := next(_covered(store, last), None)):
        return last if first.amended >= last.number or last.holds_for(first) else None  # Processed anew.
    return last


def _fitted(store: Store, asked: Amendment) -> tuple[Amendment, int]:
    """Bounded by what is now stored, so that it cannot catch tomorrow's footage. Also how many it covers."""
    count, times, starts = 0, _Range(), _Range()
    places: set[tuple[float, float]] = set()
    for sighting in _covered(store, asked):
        count += 1
        times.add(sighting.time_ms, sighting.last_seen_ms)
        if sighting.offset_ms is not None:
            starts.add(sighting.time_ms - sighting.offset_ms)
            if len(places) < 2:
                places.add((sighting.lat, sighting.lon))
    if not count and not coverage.knows(store, asked.camera, asked.recording):
        what = f"recording {asked.recording!r}" if asked.recording else f"camera {asked.camera!r}"
        raise NotFoundError(f"there is no {what}; `roadmesh amend --list` shows what has been taken in")
    _check_years(times, asked.shift_ms)
    if asked.camera:
        return _closed(store, asked, times), count
    if asked.shift_ms and starts.ends:
        slack_ms = min(_SAME_START_MS, abs(asked.shift_ms) // 2)
        return replace(asked, while_start_ms=(starts.ends[0] - slack_ms, starts.ends[1] + slack_ms)), count
    return replace(asked, while_at=places.pop() if asked.position and len(places) == 1 else None), count


class _Range:
    ends: tuple[int, int] | None = None

    def add(self, *values: int) -> None:
        values += self.ends or ()
        self.ends = min(values), max(values)


def _closed(store: Store, asked: Amendment, times: _Range) -> Amendment:
    """An open end also takes in the video before the first vehicle, and after the last."""
    for recorded in coverage.recordings(store):
        if asked.camera in recorded.cameras:
            times.add(recorded.from_ms, recorded.to_ms - 1)
    standing = coverage.standings(store, Search()).get(asked.camera or "")
    if standing and standing.analysed_ms is not None:
        times.add(standing.analysed_ms - 1)
    first_ms, last_ms = times.ends or (0, -1)
    from_ms = first_ms if asked.from_ms == ALWAYS.from_ms else asked.from_ms
    to_ms = last_ms + 1 if asked.to_ms == ALWAYS.to_ms else asked.to_ms
    return replace(asked, from_ms=min(from_ms, to_ms), to_ms=to_ms)


def _check_years(times: _Range, shift_ms: int) -> None:
    try:
        for time_ms in times.ends or ():
            format_time(time_ms + shift_ms)
    except OverflowError:
        raise InputError("the shift would take a sighting out of the years 1 to 9999") from None
