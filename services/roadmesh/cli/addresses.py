"""Keeps a camera's address, which may hold a password, out of the messages about a mistyped command."""

import re
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand

from roadmesh.domain.errors import InputError

_ADDRESS = re.compile(r"(--[\w-]+=)?\s*rtsps?://", re.IGNORECASE)
_PARAMETERS = ("url", "source")


def refuse_addresses(arguments: Sequence[str]) -> None:
    """Of the whole command line. Any other command would take one for a file or a name, and repeat it."""
    takes_one = list(arguments[:1]) == ["push"] or list(arguments[:2]) == ["cameras", "add"]
    if not takes_one and any(map(_ADDRESS.match, arguments)):
        raise InputError("only `roadmesh cameras add ID URL` and `roadmesh push URL` take a camera's address")


class TakesAddress(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not any(map(_ADDRESS.match, args)):
            return super().parse_args(ctx, args)
        usage = " ".join([ctx.command_path, *self.collect_usage_pieces(ctx)])
        misplaced = InputError(f"give one address, in 'single' quotes, in its place: {usage}")
        # The shell divides a password at its spaces.
        first = next(i for i, word in enumerate(args) if _ADDRESS.match(word))
        last = max(i for i, word in enumerate(args) if "@" in word or _ADDRESS.match(word))
        pieces = args[first : last + 1]
        try:
            rest = super().parse_args(ctx, args)
        except Exception as error:
            if pieces[1:] or pieces[0].partition("://")[2] in str(error):
                raise misplaced from None
            raise
        if any(_ADDRESS.match(str(value)) for name, value in ctx.params.items() if name not in _PARAMETERS):
            raise misplaced
        return rest
