"""Who is behind each cookie. It is all in memory, so a restart logs everyone out."""

import secrets
import time
from dataclasses import dataclass, field

IDLE_S = 12 * 3600
_MOST = 10_000


@dataclass(eq=False)
class Session:
    key: str = field(default="", repr=False)
    """Empty on an open site."""
    key_is_ours: bool = False
    """LogIn gave it, so logging out revokes it."""
    purpose: str = ""
    zone: str = ""
    """The purpose and the zone are the last that were used, with which the next page starts."""
    ended: bool = False
    used_s: float = field(default_factory=time.time)

    def use(self) -> bool:
        """False once it has ended, or been idle too long."""
        if self.ended or _is_idle(self):
            return False
        self.used_s = time.time()
        return True


class Sessions:
    """For the event loop's thread."""

    def __init__(self) -> None:
        self._by_token: dict[str, Session] = {}

    def begin(self, session: Session) -> str:
        """Gives the cookie's value."""
        for token in [token for token, old in self._by_token.items() if _is_idle(old)]:
            self.end(token)
        if len(self._by_token) >= _MOST:
            self.end(min(self._by_token, key=lambda token: self._by_token[token].used_s))
        token = secrets.token_urlsafe(32)
        self._by_token[token] = session
        return token

    def find(self, token: str) -> Session | None:
        session = self._by_token.get(token)
        return session if session and session.use() else None

    def end(self, token: str) -> None:
        """Pages that are still open make no more calls."""
        if session := self._by_token.pop(token, None):
            session.ended, session.key = True, ""


def _is_idle(session: Session) -> bool:
    return time.time() - session.used_s > IDLE_S
