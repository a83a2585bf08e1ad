"""WITHIN_TIME_WINDOW."""

from fractions import Fraction

from roadmesh.watch.language import constants
from roadmesh.watch.language.errors import Fault, Node, brief, suggestion
from roadmesh.watch.language.limits import MAX_WINDOW_DAYS, MAX_WINDOW_FRAMES
from roadmesh.watch.language.names import parts
from roadmesh.watch.language.tree import Window

_FRAMES = ("f", "frame", "frames")
_SECONDS_IN = {
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), Fraction(1, 1000)),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), Fraction(1)),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), Fraction(60)),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), Fraction(3600)),
    **dict.fromkeys(("d", "day", "days"), Fraction(86_400)),
}


def window_of(node: Node, on_sightings: bool) -> Window:
    sign, number, word = parts(node)
    if sign not in (None, "=", "=="):
        raise Fault(sign, f"expected '=' or a number, but found '{sign}'")
    # As a double first: a fraction of 1e-999999999 would take minutes to make.
    if constants.number(number, "a window") <= 0:
        raise Fault(number, "a window must be longer than 0")
    amount, unit = Fraction(constants.short(number, str(number))), word.casefold() if word else "s"
    if unit in _FRAMES:
        if on_sightings:
            raise Fault(word, "sightings have no frames; give the window in seconds, minutes or hours")
        if amount.denominator != 1 or amount > MAX_WINDOW_FRAMES:
            raise Fault(number, f"a window may be a whole number of frames, up to {MAX_WINDOW_FRAMES:,}")
        return Window(amount, in_frames=True)
    if unit not in _SECONDS_IN:
        meant = suggestion(word, [*_FRAMES, *_SECONDS_IN, "LIMIT"])
        raise Fault(word, f"expected frames, seconds, minutes or hours, but found {brief(word)!r}{meant}")
    if (seconds := amount * _SECONDS_IN[unit]) > MAX_WINDOW_DAYS * 86_400:
        raise Fault(node, f"a window may be up to {MAX_WINDOW_DAYS} days long")
    return Window(seconds)
