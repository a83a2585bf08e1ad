"""The queries of the paper's table 1, read from the paper."""

import re

from tests.support import shared

NAMES = ("OBJECTS", "CONJ", "LEFT", "SEQ", "COUNT")


def as_printed():
    """By operator. Their letters are spaced, as copying them from the paper gives."""
    paper = shared("../papers/nop-query.txt").read_text(encoding="utf-8")
    table = paper.split("Query Example\n")[1].split("Disclaimer")[0]
    return dict(zip(NAMES, re.split(f"(?m)^(?:{'|'.join(NAMES)}) ", table)[1:], strict=True))


def as_read(printed):
    return printed.replace(" ", "").replace("\N{NO-BREAK SPACE}", " ")
