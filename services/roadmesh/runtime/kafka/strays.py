"""Messages that name no stream. No stage would read them, so they are made dead letters here."""

import time
from collections.abc import Sequence
from typing import Any

from roadmesh.runtime import wire
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.meters import meter_of
from roadmesh.runtime.topics import DEAD_LETTERS, Topic

_SAVE_S = 60
_PAGES = 20
_KEY = "strays"


class Strays:
    def __init__(self, log: KafkaLog, group: str, topics: Sequence[Topic[Any]]) -> None:
        self._log, self._group, self._topics = log, group, topics
        self._saved = (log.own(group).checkpoint(_KEY) or Checkpoint()).offsets
        self._offsets = dict(self._saved)
        self._save_at = time.monotonic() + _SAVE_S

    def sweep(self) -> None:
        """Looks through what has come since the last call, without waiting for more."""
        letters = [letter for topic in self._topics for letter in self._letters(topic)]
        if letters or (self._offsets != self._saved and time.monotonic() >= self._save_at):
            self._saved, self._save_at = dict(self._offsets), time.monotonic() + _SAVE_S
            self._log.own(self._group).commit(_KEY, Checkpoint(self._saved), letters)
            dead = self._log.name_of(DEAD_LETTERS)  # The rest are their mirrors.
            meter_of(self._group).dead_letters.inc(sum(letter.topic == dead for letter in letters))

    def _letters(self, topic: Topic[Any]) -> list[Message]:
        letters: list[Message] = []
        for _ in range(_PAGES):
            offset = self._offsets.get(topic.data_name, 0)
            page, self._offsets[topic.data_name] = self._log.pages(topic).read(offset, 0)
            for stray in (message for message in page if not message.headers.get("stream")):
                entry = Entry(topic, stray.key, stray.value or b"")
                letter = wire.dead_letter(entry, self._group, "it has no `stream` header", 0)
                run = Run(stray.headers.get("camera", ""), "", {})
                letters += self._log.messages(run, wire.encode(letter))
            if not page:
                break
        return letters
