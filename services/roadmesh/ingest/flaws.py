"""What a file's container shows to be wrong with it, in words for a warning."""

from array import array
from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

# A gap is this many of the file's longer frame intervals, so that a variable rate is none.
_GAP_INTERVALS, _LONGER_PERCENTILE, _LEAST_GAP_S = 2.5, 90, 0.25
# Headers round, and some count the sound, which runs on a little.
_HEADER_SLACK_S = 1
_TS_PACKET_BYTES = (188, 192, 204)
# Where two transport streams were joined, FFmpeg calls a sound packet just before the key frame corrupt.
_SEAM_PACKETS = 2
_MOST_LISTED = 5


class Flaws:
    """For one reading of one file. Times count from its first frame."""

    def __init__(self) -> None:
        self.is_cut_off = False
        self.resets_us: list[tuple[float, float]] = []
        """When the file's clock jumped and was not believed, and by how much."""
        self._shown_s = array("d")
        self._broken: list[int] = []  # Places in `_shown_s`.
        self._position = 0

    def note(self, packet: "av.Packet[VideoStream]", time_us: float) -> None:
        self._shown_s.append(time_us / 1e6)
        self._position = packet.pos or self._position
        place = len(self._shown_s) - 1
        if packet.is_keyframe and self._broken and place - self._broken[-1] <= _SEAM_PACKETS:
            self._broken.pop()
        if packet.is_corrupt:
            self._broken.append(place)

    def described(self, container: InputContainer, stream: VideoStream) -> Iterator[str]:
        """Once the whole file has been read."""
        if len(shown_s := np.sort(self._shown_s)) < 2:
            return
        steps_s = np.diff(shown_s)
        usual_s = float(np.median(steps_s))
        longer_s = np.percentile(steps_s, _LONGER_PERCENTILE, method="lower")
        before = np.flatnonzero(steps_s > max(_GAP_INTERVALS * longer_s, _LEAST_GAP_S))
        gaps_s = [(shown_s[index] + usual_s, shown_s[index + 1]) for index in before]
        if gaps_s:
            spans = _listed([f"from {from_s:.1f} s to {to_s:.1f} s" for from_s, to_s in gaps_s])
            yield f"it has a gap {spans}: video was lost, or its timestamps jump ahead"
        broken_s = (self._shown_s[place] for place in self._broken)
        told_s = gaps_s + [(at_us / 1e6, at_us / 1e6) for at_us, _ in self.resets_us]
        if apart_s := [s for s in broken_s if not any(a - 1 <= s <= b + 1 for a, b in told_s)]:
            yield f"data is missing {_listed([f'at {s:.1f} s' for s in apart_s])}"
        if self.resets_us:
            jumps = [
                f"{'back' if by_us < 0 else 'ahead'} by {abs(by_us) / 1e6:.1f} s at {at_us / 1e6:.1f} s"
                for at_us, by_us in self.resets_us
            ]
            yield f"its timestamps jump {_listed(jumps)}; time is counted on as if they did not"
        end_s = shown_s[-1] + usual_s
        stated_s = 0 if self.resets_us else _stated_s(container, stream)
        if stated_s > end_s + max(_HEADER_SLACK_S, longer_s):
            yield f"it is cut off, which leaves a gap from {end_s:.1f} s to {stated_s:.1f} s, its stated end"
        elif self.is_cut_off or self._ends_inside_a_packet(container):
            yield f"it is cut off, which leaves a gap from {end_s:.1f} s on"

    def _ends_inside_a_packet(self, container: InputContainer) -> bool:
        rest = (container.size or 0) - self._position
        return container.format.name == "mpegts" and all(rest % size for size in _TS_PACKET_BYTES)


def _stated_s(container: InputContainer, stream: VideoStream) -> float:
    """The length that the header gives. 0 where it has none, and FFmpeg only estimates one."""
    name, tick_s = container.format.name, float(stream.time_base or 0)
    if name == "avi":  # FFmpeg shortens its duration to fit the file's size.
        return stream.frames * tick_s
    if "mp4" in name:  # A clip that was trimmed without re-encoding may overstate it, and yet be whole.
        is_whole = all(last.pos + last.size <= (container.size or 0) for last in stream.index_entries[-1:])
        return 0 if is_whole else (stream.duration or 0) * tick_s
    if "matroska" in name or name == "flv":
        return (container.duration or 0) / av.time_base - (stream.start_time or 0) * tick_s
    return 0


def _listed(parts: list[str]) -> str:
    more = len(parts) - _MOST_LISTED
    return ", ".join(parts[:_MOST_LISTED]) + (f" and in {more} more places" if more > 0 else "")
