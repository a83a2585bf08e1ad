"""A base for the state that stages put in their snapshots."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class State(BaseModel):
    """Saved as JSON, which gives floats back exactly and, unlike pickle, cannot run code."""

    model_config = ConfigDict(
        ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants", extra="forbid"
    )

    def dump(self) -> bytes:
        return self.model_dump_json().encode()

    @classmethod
    def load(cls, snapshot: bytes) -> Self:
        return cls.model_validate_json(snapshot)
