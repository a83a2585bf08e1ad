"""Judges from its wording whether a line of text could be a plate. No national format is assumed."""

import re
from collections.abc import Sequence

from roadmesh.inference.text import Reading
from roadmesh.recognize.panel import Panel

MIN_CHARACTERS, MAX_CHARACTERS = 2, 10
SHORT = 5
"""Up to this many characters leave much of a plate empty."""

_NEVER_A_PLATE = re.compile(
    r"""
      \d{1,2}:\d\d:\d\d | (?<!\w)\d{1,2}:\d\d(?!\w)                    # a clock
    | \d{4}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.](?:19|20)\d\d | \d\d?/\d\d?/\d\d  # a date
    | \d\s*(?:km/?h|mph|fps|kbps|°) | \d\.\d{4}                        # a dashcam's read-out
    | ^\W*(?:ip\s*c(?:am(?:era)?)?|[ck]amera|cam|cctv|channel|gate|lane|exit|entrance|entry)\W*\d{0,2}\W*$
    | ^\W*ch\W*\d\d?\W*$                                               # a camera's name
    | www | @ | \.(?:com|net|org|co\.)                                 # an address
    | \(\d{3}\) | \d{3}[-. ]\d{3}[-. ]\d{4} | ^\+\d | \btel\b  # a telephone number
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WIDE_LETTER = 0.6
_NAME = re.compile(
    r"^\W*(?:[^\W\d]{4,}[\W_]*\d{1,3}(?!\d)|(?:cam|ch|ipc|ptz)[\W_]*\d\d?(?!\d))", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d]{5}")
# By length, for letters with digits: the likeness on bare paint, and on a panel. Model badges are short.
_MIXED = {4: (0.15, 0.6), 5: (0.35, 0.85), 9: (0.4, 0.85), 10: (0.25, 0.6)}


def is_worded_as_plate(reading: Reading) -> bool:
    text = reading.text
    if not MIN_CHARACTERS <= len(text) <= MAX_CHARACTERS or _NEVER_A_PLATE.search(reading.raw):
        return False
    is_grille = set(text) <= set("01OI")
    is_slogan_or_telephone = len(text) > 8 and (text.isalpha() or text.isdigit())
    is_speed_or_country = len(text) == 2 and (text.isalpha() or text.isdigit())
    return not (is_grille or is_slogan_or_telephone or is_speed_or_country)


def is_worded_as_caption(reading: Reading, on_black: bool) -> bool:
    """For white, level text: a place with its number, as in `DOCK 3B`, or any word on black."""
    return bool(_NAME.search(reading.raw) or (on_black and _WORD.search(reading.raw)))


def are_rows_of_one_plate(rows: Sequence[Reading]) -> bool:
    """Beside a row that could be a whole plate, more text is more often a state's name or a dealer's."""
    *shorter, longest = sorted(rows, key=lambda row: len(row.text))
    if not shorter[0].text or sum(len(row.text) for row in rows) > MAX_CHARACTERS:
        return False
    return len(longest.text) <= SHORT or all(
        min(row.confidences) > 0.9 and (len(row.text) <= 2 or not row.text.isalpha()) for row in shorter
    )


def likeness(reading: Reading, panel: Panel) -> float:
    """From 0 to 1. The less usual the wording, the more rests on the panel."""
    text = reading.text
    digits = sum(character.isdigit() for character in text)
    closed = max(panel.rim, panel.patch, panel.alone)
    plainly_closed = max(min(panel.rim, panel.patch), panel.alone)
    if len(text) <= 3:  # Far more often a badge or a part of a plate.
        bare, on_panel = 0.0, 0.5
        closed = plainly_closed**2 * (min(reading.confidences) > 0.9)
    elif digits == 0:
        bare, on_panel = 0.0, 0.55
        # Personalised plates exist, but far more words are makers and dealers, whose letters are wide.
        if panel.aspect / len(text) > _WIDE_LETTER:
            closed = plainly_closed
    elif digits == len(text):  # Often a fleet or telephone number, so it never ends the search.
        bare, on_panel = 0.1, 0.68
    else:
        bare, on_panel = _MIXED.get(len(text), (0.75, 1.0))
    if panel.light_ink or _WORD.search(reading.raw):
        bare = min(bare, 0.15)
    # Plates are in capitals. Letters whose two cases look alike say nothing.
    small_letters = sum(character in "abdefghmnqrt" for character in reading.raw)
    return (bare + (on_panel - bare) * closed) * (0.4 if small_letters >= 2 else 1)
