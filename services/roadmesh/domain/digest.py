"""Stable ids."""

import hashlib
import json


def digest(*parts: object) -> str:
    """96 bits, in hex, that depend only on `parts`, which must be JSON values.

    Stored ids are made with this, so its result must never change.
    """
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
