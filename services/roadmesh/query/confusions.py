"""How likely it is that one plate was taken for another, by a witness or by a reader."""

from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

# Of plate keys, in which O is 0 and I is 1.
_LOOKALIKES = {
    0.9: "8B 5S 2Z 0DQ 6G",
    0.8: "38 68 89 08 56 17 27 3B 4A 7T 7Z 1L 1T 1J 0CG 0U EF FP BPR HMN MW UV VY VW KX XY",
}


class Difference(NamedTuple):
    score: float
    text: str


def difference(asked: str, found: str) -> Difference:
    """Of two keys for which `is_near` holds."""
    if asked == found:
        return Difference(1.0, "")
    if len(asked) != len(found):
        [edit] = Levenshtein.editops(asked, found)
        if len(found) > len(asked):
            return Difference(0.5, f"has an extra {found[edit.dest_pos]} at position {edit.dest_pos + 1}")
        return Difference(0.5, f"lacks the {asked[edit.src_pos]} at position {edit.src_pos + 1}")
    at, *swapped = (n for n in range(len(asked)) if asked[n] != found[n])
    if swapped:
        return Difference(
            0.7, f"has {found[at : at + 2]} for {asked[at : at + 2]} at position {at + 1}, swapped"
        )
    text = f"has {found[at]} for {asked[at]} at position {at + 1}"
    for score, groups in _LOOKALIKES.items():
        if any(asked[at] in group and found[at] in group for group in groups.split()):
            return Difference(score, f"{text}, which look alike")
    return Difference(0.4, text)
