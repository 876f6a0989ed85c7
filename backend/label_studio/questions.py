"""One thing that annotators are asked about a whole task, and how its answer is read from an annotation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from backend.label_studio.confidence_control import ConfidenceControl
from backend.label_studio.results import VALUE_KEYS, Kind, Path, items_in, read_item
from backend.label_studio.results import Label as Label
from strategies.sets import most_ticks, set_number, set_places

BLANK = "(none)"  # the last class of a single choice that may rightly be left unanswered


class Reading(NamedTuple):
    label: Label
    confidence: float | None


class Question(BaseModel, frozen=True):
    name: str  # of its control
    to_name: str = ""
    kind: Kind = "Choices"
    classes: tuple[str, ...]  # as they appear in results: a choice's alias if it has one
    paths: tuple[Path, ...] = ()  # of each class, where results hold paths
    multiple: bool = False
    optional: bool = False  # leaving it blank is an answer
    confidence: ConfidenceControl | None = None

    def number(self, label: Sequence[str]) -> int | None:
        """The planner's name for a label: its place among the classes, or the number of a set of places."""
        if not all(name in self.classes for name in label) or not (self.multiple or len(label) == 1):
            return None
        places = set(map(self.classes.index, label))
        if not self.multiple:
            return places.pop()
        return set_number(places, len(self.classes)) if len(places) <= most_ticks(len(self.classes)) else None

    def label(self, number: int) -> Label:
        if self.multiple:
            return tuple(self.classes[place] for place in set_places(number, len(self.classes)))
        return (self.classes[number],)

    def read(self, result: object) -> Reading | None:
        """Whatever does not fit counts as no answer. It is for the Form to tell whether an empty result is one."""
        items = items_in(result)
        picks = {read_item(item) for item in items if item.get("from_name") == self.name}
        labels = {pick.label if pick and pick.kind == self.kind else None for pick in picks} or {()}
        label = labels.pop() if len(labels) == 1 else None
        if label == ():
            label = self._blank
        if label is None or (number := self.number(label)) is None:
            return None
        control = self.confidence
        stated = (
            {control.read(item["value"]) for item in items if item.get("from_name") == control.name}
            if control
            else set()
        )
        return Reading(self.label(number), stated.pop() if len(stated) == 1 else None)

    def result(self, label: Label) -> list[dict[str, Any]]:
        """The items of an annotation or a prediction that gives this label. Like the editor, none for a blank."""
        if not label or label == self._blank:
            return []
        picks = [list(self.paths[self.classes.index(name)]) for name in label] if self.paths else list(label)
        value = int(label[0]) if self.kind == "Rating" else label[0] if self.kind == "Pairwise" else picks
        where = {"from_name": self.name, "to_name": self.to_name}
        return [where | {"type": self.kind.lower(), "value": {VALUE_KEYS[self.kind]: value}}]

    @property
    def _blank(self) -> Label | None:
        if not self.optional:
            return None
        return () if self.multiple else (BLANK,)
