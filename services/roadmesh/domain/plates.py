"""How plates are compared."""

import unicodedata

PLATE_HEADINGS = (
    *("license plate", "licence plate", "number plate", "plate number", "plate no", "plate text"),
    *("best plate number", "best plate", "plate read", "license plate number", "licence plate number"),
    *("registration", "registration number", "vrm", "vrn", "red vrm"),
)
"""What files call a column of plates."""

_LOOKALIKES = str.maketrans("OI", "01")


def plate_key(text: str) -> str:
    """The plate in upper case, with only its letters and digits (of any script), O as 0 and I as 1."""
    # NFKC, so that a full-width digit, or an umlaut typed as two code points, equals its usual form.
    upper = unicodedata.normalize("NFKC", text).upper()
    return "".join(filter(str.isalnum, upper)).translate(_LOOKALIKES)
