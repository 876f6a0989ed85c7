"""Which confidence control goes with which question."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from backend.errors import SurelabelError
from backend.label_studio.confidence_tags import subject
from backend.label_studio.config_tags import Tag
from backend.wording import listed


def pair_up(
    questions: Sequence[Tag], scales: Sequence[Tag], asked: Sequence[Tag], controls: Sequence[Tag]
) -> list[Tag | None]:
    """For each question, the scale that is named after it, or else one that is named after no control.

    asked: all the controls that ask for a label, chosen or not. controls: every one, in the order written.
    """
    subjects = [subject(tag) for tag in controls if tag not in scales]
    free = [
        scale
        for scale in scales
        if not any(_is_about(scale, tag) for tag in asked) and not (subject(scale) and subject(scale) in subjects)
    ]
    order = [tag for tag in controls if tag in free or tag in asked]
    return [_own(question, scales) or _shared(question, free, order) for question in questions]


def _is_about(scale: Tag, question: Tag) -> bool:
    """As "turn1_confidence" is about "turn1", "turn1_intent" and "turn1_tone"."""
    return bool(subject(scale)) and set(subject(scale)) <= set(subject(question))


def _own(question: Tag, scales: Sequence[Tag]) -> Tag | None:
    about = [scale for scale in scales if _is_about(scale, question)]
    return max(about, key=lambda scale: len(subject(scale)), default=None)


def _shared(question: Tag, free: list[Tag], order: list[Tag]) -> Tag | None:
    """Of several, the next one down the page."""
    below = dropwhile(lambda tag: tag not in free, order[order.index(question) :])
    nearest = list(takewhile(lambda tag: tag in free, below)) or free
    nearest = [scale for scale in nearest if not subject(scale)] or nearest
    if len(nearest) > 1:
        raise SurelabelError(
            f"Several controls could hold the confidence in {question}: {listed([tag.name for tag in nearest])}. "
            "Choose with --confidence, or pass --confidence none."
        )
    return nearest[0] if nearest else None
