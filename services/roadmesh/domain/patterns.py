"""Plates as a witness remembers them: with gaps, or with one character wrong."""

import re
import unicodedata
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rapidfuzz.distance import OSA

from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key

MIN_KNOWN_CHARS = 2
MAX_PATTERN_CHARS = 32


@dataclass(frozen=True, slots=True)
class Pattern:
    glob: str
    """A plate key's characters, with `?` for any one and `*` for any number. It covers the whole key."""

    @property
    def runs(self) -> list[str]:
        """Its stretches of known characters."""
        return re.findall(r"[^?*]+", self.glob)

    def matches(self, key: str) -> bool:
        return fnmatchcase(key, self.glob)


def parse_pattern(text: str) -> Pattern | None:
    """None for a plate with no wildcard."""
    parts = re.split(r"([?*])", unicodedata.normalize("NFKC", text))
    if len(parts) == 1:
        return None
    pattern = Pattern(re.sub(r"\*+", "*", "".join(p if p in "?*" else plate_key(p) for p in parts)))
    if sum(map(len, pattern.runs)) < MIN_KNOWN_CHARS:
        raise InputError(
            f"the pattern {text!r} matches almost every plate; give at least {MIN_KNOWN_CHARS} letters or "
            "digits, or leave the plate out and search by place and time"
        )
    if len(pattern.glob) > MAX_PATTERN_CHARS:
        raise InputError(f"a pattern may have {MAX_PATTERN_CHARS} characters")
    return pattern


def is_near(key: str, other: str) -> bool:
    """Equal, or one character wrong, missing or added, or two neighbours swapped."""
    return OSA.distance(key, other, score_cutoff=1) <= 1


def near_patterns(key: str) -> list[Pattern]:
    """Every near key matches one of these: a slip leaves what is before or after the middle character."""
    middle, most = len(key) // 2, MAX_PATTERN_CHARS - 1
    before, after = key[:middle], key[middle + 1 :]
    if after:
        return [Pattern(before[:most] + "*"), Pattern("*" + after[-most:])]
    return [Pattern("?" * length) for length in range(max(len(key) - 1, 1), len(key) + 2)]
