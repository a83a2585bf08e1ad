from collections.abc import Iterator

from pydantic import BaseModel, Field

from roadmesh.plugins import Frame, Stage, Track


class Settings(BaseModel):
    at_least_s: float = Field(default=0, ge=0, description="The shortest stay to report.")


class InView(BaseModel):
    seen_ms: dict[str, tuple[int, int]] = {}


class Stay(BaseModel):
    track: str
    seconds: float


class Dwell(Stage):
    """Says how long each object stayed in view, once it has left."""

    config: Settings
    state: InView

    def process(self, frame: Frame, tracks: list[Track]) -> Iterator[Stay]:
        seen = self.state.seen_ms
        for track in tracks:
            if track.ended and track.id in seen:
                first, last = seen.pop(track.id)
                if (seconds := (last - first) / 1000) >= self.config.at_least_s:
                    yield Stay(track=track.id, seconds=seconds)
            elif track.confirmed:
                seen[track.id] = seen.get(track.id, (frame.time_ms,))[0], frame.time_ms
