"""Hashing passwords, and slowing those who guess them."""

import hashlib
import math
import secrets
import threading
import time
import unicodedata
from collections import OrderedDict
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from roadmesh.domain.errors import InputError

MIN_CHARS, MAX_CHARS = 10, 256
FREE_GUESSES = 5
_FIRST_WAIT_S, _LONGEST_WAIT_S = 15, 900
_FORGET_S = 86_400
_MOST_NAMES = 100_000

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # Each takes 64 MiB.


class ThrottledError(InputError):
    """Too many wrong passwords."""


def hashed(password: str) -> str:
    if not MIN_CHARS <= len(password) <= MAX_CHARS:
        raise InputError(f"a password should have {MIN_CHARS} to {MAX_CHARS} characters")
    with _hashing:
        return _hasher.hash(_normal(password))


class Guesses:
    """Counts by the name that was given, so that an unknown user is treated like any other."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wrong: OrderedDict[bytes, tuple[int, float]] = OrderedDict()

    def is_right(self, user: str, password: str, password_hash: str) -> bool:
        """An empty hash takes as long as any other, and is never right."""
        name = hashlib.sha256(user.encode()).digest()
        self._count(name)  # Before hashing, or many guesses at once would all be free.
        against = password_hash or _decoy()
        try:
            with _hashing:
                _hasher.verify(against, _normal(password[: MAX_CHARS + 1]))
        except VerificationError:
            return False
        with self._lock:
            self._wrong.pop(name, None)
        return bool(password_hash)

    def _count(self, name: bytes) -> None:
        with self._lock:
            now_s = time.monotonic()
            count, last_s = self._wrong.get(name, (0, now_s))
            count = 0 if now_s - last_s > _FORGET_S else count
            if count >= FREE_GUESSES:
                wait_s = min(_FIRST_WAIT_S * 2 ** (count - FREE_GUESSES), _LONGEST_WAIT_S)
                if (left_s := last_s + wait_s - now_s) > 0:
                    raise ThrottledError(f"too many wrong passwords; try again in {math.ceil(left_s)} s")
            self._wrong[name] = count + 1, now_s
            self._wrong.move_to_end(name)
            if len(self._wrong) > _MOST_NAMES:
                self._wrong.popitem(last=False)


@cache
def _decoy() -> str:
    return hashed(secrets.token_hex(16))


def _normal(password: str) -> str:
    """Keyboards differ in whether an accented letter is one code point or two."""
    return unicodedata.normalize("NFKC", password)
