"""Undoes what word processors, web pages and PDF readers do to a query."""

import re
import unicodedata

DOUBLE_QUOTES = '"“”„‟«»″＂'
SINGLE_QUOTES = "'‘’‚‛′"
QUOTED = "|".join(
    f"[{quotes}](?:[^{quotes}\\n]|{'|'.join(quote * 2 for quote in quotes)})*+[{quotes}]"
    for quotes in (DOUBLE_QUOTES, SINGLE_QUOTES)
)
COMMENT = r"(?:--|#)[^\n]*|/\*(?s:.*?)\*/"

# A comment that is never closed is taken whole, or each `/*` in it would be searched to the end again.
_KEPT = re.compile(rf"({QUOTED}|{COMMENT}|/\*(?s:.*))")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060-\u2064\ufeff]")
_LINE_BREAK = re.compile("\r\n?|[\x85\u2028\u2029]")
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "−": "-"})
_BROKEN_WORDS = re.compile(
    r"\b(data[\s_]*+stream|for[\s_]*+each[\s_]++frame|within[\s_]++time[\s_]++window)\b", re.IGNORECASE
)
_LETTER_SPACED = re.compile(r"\s*S\sE\sL\sE\sC\sT", re.IGNORECASE)
_PAPERS_KEYWORDS = re.compile("(SELECT|FROM|WHERE|AND|LIKE|FOREACH_FRAME|WITHIN_TIME_WINDOW)")


def cleaned(text: str) -> str:
    """Lines stay where they were, and so do columns as the eye counts them, unless it was letter-spaced."""
    text = _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text))
    is_spaced = bool(_LETTER_SPACED.match(unicodedata.normalize("NFKC", text[:200])))
    if is_spaced:
        text = re.sub(r"[^\S\n]+", lambda gap: " " * (len(gap[0]) > 1), text)
    parts = _KEPT.split(text)
    for index in range(0, len(parts), 2):
        # NFKC, as a formula's letters are copied as mathematical italics.
        part = unicodedata.normalize("NFKC", parts[index]).translate(_SIGNS)
        if is_spaced:
            # Where lines were joined, words are no further apart than their letters.
            part = re.sub(" +", " ", _PAPERS_KEYWORDS.sub(r" \1 ", part))
        parts[index] = _BROKEN_WORDS.sub(_mended, part)
    text = "".join(parts)
    return re.sub("(?m)^ ", "", text) if is_spaced else text


def _mended(words: re.Match[str]) -> str:
    """A PDF's underscores are often drawn as rules, and copied as spaces."""
    whole = "_".join(re.findall(r"(?i)data|foreach|within|time|[a-z]+", re.sub(r"[\s_]", "", words[0])))
    return whole + "\n" * words[0].count("\n")


def unquoted(text: str) -> str:
    quotes = DOUBLE_QUOTES if text[0] in DOUBLE_QUOTES else SINGLE_QUOTES
    return re.sub(f"([{quotes}])\\1", r"\1", text[1:-1])


def quoted(text: str) -> str:
    return '"' + re.sub(f"([{DOUBLE_QUOTES}])", r"\1\1", text) + '"'
