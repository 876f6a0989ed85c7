"""What a labeling config asks and shows, as it is stored with a project's settings."""

from pydantic import BaseModel

from backend.label_studio.questions import Question, Reading
from backend.label_studio.results import items_in


class Shown(BaseModel, frozen=True):
    field: str  # a key of the task's data, or a path such as "a.b"
    tag: str  # such as "Text" or "Image"
    is_url: bool = False  # the field holds the address of the content (valueType="url")


class Form(BaseModel, frozen=True):
    questions: tuple[Question, ...]
    shown: tuple[Shown, ...]
    may_be_empty: bool = False  # a Submit with nothing picked says that nothing applies
    ignored: tuple[str, ...] = ()  # the other controls, such as 'TextArea "notes"'
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [question.name for question in self.questions]

    def read(self, result: object) -> dict[str, Reading]:
        """What one annotation's result says, for each question that it answers."""
        scales = [question.confidence.name for question in self.questions if question.confidence]
        worked_on = any(item.get("from_name") not in scales for item in items_in(result))
        if not (worked_on or (self.may_be_empty and result == items_in(result))):
            return {}
        return {question.name: reading for question in self.questions if (reading := question.read(result))}
