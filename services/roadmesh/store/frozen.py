"""The base of the records that lie on shelves as JSON."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)
