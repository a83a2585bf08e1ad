"""Judges from its wording whether a line of text could be a plate. No national format is assumed."""

import re

from roadmesh.inference.text import Reading
from roadmesh.recognize.panel import Panel

MIN_CHARACTERS, MAX_CHARACTERS = 4, 10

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
_WORD = re.compile(r"[^\W\d]{5}")
# By length, for letters with digits: the likeness on bare paint, and on a panel. Model badges are short.
_MIXED = {4: (0.15, 0.6), 5: (0.35, 0.85), 9: (0.4, 0.85), 10: (0.25, 0.6)}


def is_worded_as_plate(reading: Reading) -> bool:
    text = reading.text
    if not MIN_CHARACTERS <= len(text) <= MAX_CHARACTERS or _NEVER_A_PLATE.search(reading.raw):
        return False
    is_grille = set(text) <= set("01OI")
    is_slogan_or_telephone = len(text) > 8 and (text.isalpha() or text.isdigit())
    return not (is_grille or is_slogan_or_telephone)


def likeness(reading: Reading, panel: Panel) -> float:
    """From 0 to 1. The less usual the wording, the more rests on the panel."""
    text = reading.text
    digits = sum(character.isdigit() for character in text)
    closed = max(panel.rim, panel.patch)
    if digits == 0:
        bare, on_panel = 0.0, 0.55
        # Personalised plates exist, but far more words are makers and dealers, whose letters are wide.
        if panel.aspect / len(text) > _WIDE_LETTER:
            closed = min(panel.rim, panel.patch)
    elif digits == len(text):  # Often a fleet or telephone number, so it never ends the search.
        bare, on_panel = 0.1, 0.68
    else:
        bare, on_panel = _MIXED.get(len(text), (0.75, 1.0))
    if panel.light_ink or _WORD.search(reading.raw):
        bare = min(bare, 0.15)
    # Plates are in capitals. Letters whose two cases look alike say nothing.
    small_letters = sum(character in "abdefghmnqrt" for character in reading.raw)
    return (bare + (on_panel - bare) * closed) * (0.4 if small_letters >= 2 else 1)
