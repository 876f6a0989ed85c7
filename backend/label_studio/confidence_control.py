"""The control in which annotators state their confidence: its scale, and how its results are read."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from backend.label_studio.confidence_words import plain_number
from backend.label_studio.results import read_value


class ConfidenceControl(BaseModel, frozen=True):
    name: str
    kind: Literal["Rating", "Number", "Choices"]
    low: float
    high: float
    is_probability: bool
    words: tuple[str, ...] = ()  # for Choices: as they appear in results, least confident first
    values: tuple[float, ...] = ()  # what each word stands for: the number that it shows, or else its rank from 1
    default: float | None = None  # what the control holds when nobody touches it

    def describe(self) -> str:
        span = " < ".join(self.words) if self.words else f"{self.low:g} to {self.high:g}"
        return f'{self.kind} "{self.name}", {span}'

    def read(self, value: Mapping[str, Any]) -> float | None:
        """The confidence in the `value` of one result item, or None where none is stated."""
        stated = value.get(self.kind.lower())
        if self.kind == "Choices":
            picked = read_value(value)
            word = picked.label[0] if picked and len(picked.label) == 1 else None
            stated = self.values[self.words.index(word)] if word in self.words else None
        elif isinstance(stated, str):
            stated = plain_number(stated)
        if isinstance(stated, bool) or not isinstance(stated, int | float):
            return None
        return float(stated) if self.low <= stated <= self.high and stated != self.default else None
