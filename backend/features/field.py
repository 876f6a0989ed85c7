"""A field of the task data that becomes features."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

Kind = Literal["text", "number", "category", "image", "embedding"]
Row = Mapping[str, Any]  # one task's data


class Field(BaseModel, frozen=True):
    name: str
    kind: Kind
    model: str | None = None  # the pretrained model that embeds a text or an image
    is_url: bool = False  # a text that the task gives by its address

    def __str__(self) -> str:
        return f"{self.name} ({self.kind}{' by address' * self.is_url}{f', {self.model}' if self.model else ''})"
