"""Judges from its wording whether a line of text could be a plate. No national format is assumed."""

import re

from roadmesh.inference.text import Reading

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


def likeness(reading: Reading, panel: float) -> float:
    """From 0 (never a plate) to 1. The less usual the wording, the more rests on `panel`, also 0 to 1."""
    text = reading.text
    digits = sum(character.isdigit() for character in text)
    if not MIN_CHARACTERS <= len(text) <= MAX_CHARACTERS or _NEVER_A_PLATE.search(reading.raw):
        return 0.0
    if set(text) <= set("01OI") or digits == len(text) > 8:  # A grille, or a telephone number.
        return 0.0
    if digits == 0:  # Personalised plates exist, but far more words are makers, dealers and slogans.
        bare, on_panel = 0.0, 0.55
    elif digits == len(text):
        bare, on_panel = (0.4 if len(text) > 5 else 0.1), 0.85
    else:  # Model badges are short.
        bare, on_panel = {4: (0.15, 0.6), 5: (0.35, 0.85), 9: (0.4, 0.85), 10: (0.25, 0.6)}.get(
            len(text), (0.75, 1.0)
        )
    # Plates are in capitals. Letters whose two cases look alike say nothing.
    small_letters = sum(character in "abdefghmnqrt" for character in reading.raw)
    return (bare + (on_panel - bare) * panel) * (0.4 if small_letters >= 2 else 1)
