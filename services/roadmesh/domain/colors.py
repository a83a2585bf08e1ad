"""The nine colours that a vehicle can have, and the everyday words for them."""

import re

COLORS = ("red", "blue", "green", "yellow", "white", "gray", "black", "pink", "teal")

# Orange, brown and purple have no colour of their own: each goes where its paint is classified.
_WORDS = {
    "red": "maroon burgundy crimson scarlet wine cherry ruby claret brown rust",
    "blue": "navy azure cobalt indigo sapphire",
    "green": "olive lime emerald",
    "yellow": "gold golden orange amber mustard bronze copper tan",
    "white": "cream ivory pearl",
    "gray": "grey silver charcoal graphite gunmetal anthracite slate beige champagne",
    "black": "ebony",
    "pink": "purple violet magenta fuchsia lilac mauve rose",
    "teal": "turquoise cyan aqua aquamarine",
}
_COLOR_OF_WORD = {word: color for color in COLORS for word in (color, *_WORDS[color].split())}
_SHADES = "dark light pale deep bright metallic matte matt off sky royal midnight jet forest hot"
_SHADE = re.compile("|".join(_SHADES.split()))


def canonical_color(word: str) -> str | None:
    """One of COLORS, or None for text that names no colour or two different ones."""
    names = re.findall(r"[^\W_]+", _SHADE.sub(" ", word.casefold()))
    colors = [_COLOR_OF_WORD.get(name) for name in names]
    # In "pearl black" the first word is a finish; "black/white" is two colours.
    if None in colors or len({name for name in names if name in COLORS}) > 1:
        return None
    return next((name for name in names if name in COLORS), colors[-1] if colors else None)
