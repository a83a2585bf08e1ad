"""What a check is, and running many side by side against a deadline."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from roadmesh.domain.errors import InputError, UnavailableError

Status = Literal["ok", "skipped", "warning", "failure"]
_NAMED = 3


class Finding(NamedTuple):
    status: Status
    subject: str
    found: str
    mend: str | None = None


def ok(subject: str, found: str) -> Finding:
    return Finding("ok", subject, found)


def skipped(subject: str, found: str) -> Finding:
    return Finding("skipped", subject, found)


def warning(subject: str, found: str, mend: str) -> Finding:
    return Finding("warning", subject, found, mend)


def failure(subject: str, found: str, mend: str) -> Finding:
    return Finding("failure", subject, found, mend)


def some(names: Collection[str]) -> str:
    """A list that stays short in a city."""
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(sorted(names)[:_NAMED]) + more


@dataclass(frozen=True)
class Check:
    part: str
    run: Callable[[], Iterable["Finding | Check"]]
    """A check that it yields is started at once, with a deadline of its own."""
    mend: str
    """For an error that it does not explain itself."""
    subject: str = "answer"
    silence: str = "it gave no answer"
    extra_s: float = 0


@dataclass
class _Running:
    check: Check
    wait_s: float
    items: list["Finding | _Running"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._deadline_s = time.monotonic() + self.wait_s + self.check.extra_s
        # A daemon, because nothing can interrupt a library that waits for a silent server.
        self._thread = threading.Thread(target=self._run, name="doctor", daemon=True)
        self._thread.start()

    def findings(self) -> list[tuple[str, Finding]]:
        check = self.check
        self._thread.join(max(self._deadline_s - time.monotonic(), 0))
        is_late, items = self._thread.is_alive(), list(self.items)
        if is_late:
            found = f"{check.silence} in {self.wait_s + check.extra_s:g} s"
            items.append(failure(check.subject, found, f"{check.mend} If it is only slow, raise --timeout."))
        return [
            one
            for item in items
            for one in (item.findings() if isinstance(item, _Running) else [(check.part, item)])
        ]

    def _run(self) -> None:
        check = self.check
        try:
            for item in check.run():
                self.items.append(_Running(item, self.wait_s) if isinstance(item, Check) else item)
        except (InputError, UnavailableError) as error:
            self.items.append(failure(check.subject, str(error), check.mend))
        except Exception as error:
            # Only its kind: a library's own words may quote an address, with its password.
            self.items.append(failure(check.subject, f"the check met {type(error).__name__}", check.mend))


def run_checks(checks: Sequence[Check], wait_s: float) -> list[tuple[str, Finding]]:
    """Each finding with its check's part, in the checks' order."""
    running = [_Running(check, wait_s) for check in checks]
    return [one for each in running for one in each.findings()]
