"""Where a lead might expect a labeling config to be read otherwise than it is."""

from collections.abc import Iterator, Sequence

from backend.label_studio.confidence_control import ConfidenceControl
from backend.label_studio.confidence_tags import asks_confidence, scale_obstacle
from backend.label_studio.config_tags import Tag, obstacle, options
from backend.label_studio.question_control import (
    LARGE_TAXONOMY,
    REGIONS,
    SPANS,
    is_flag,
    is_held_to_one_path,
    kind_of,
    unfit,
)
from backend.label_studio.questions import Question
from backend.wording import listed


def label_warnings(chosen: Sequence[Tag], unread: Sequence[Tag]) -> Iterator[str]:
    """unread: the controls that were passed over without the lead's say."""
    for control in chosen:
        for option in options(control):
            if option.is_on("selected"):
                yield (
                    f'{control} starts with "{option.value}" selected, so a task submitted untouched counts as that '
                    'answer. Remove selected="true" from the labeling config.'
                )
        if is_held_to_one_path(control):
            yield (
                f"{control} has more than {LARGE_TAXONOMY} choices, so only answers with one path are votes. "
                'Add maxUsages="1" to hold annotators to that, or a higher number to allow several.'
            )
    if regions := [tag for tag in unread if unfit(tag) in (SPANS, REGIONS)]:
        yield f"Spans and boxes are not supported, so tasks finish whatever is marked with {listed(regions)}."
    for control in unread:
        if kind_of(control) and control not in regions and not asks_confidence(control):
            if reason := unfit(control):
                yield f"{control} is not read: it {reason}."
            elif is_flag(control):
                yield f"{control} is a lone checkbox, so it is not read. If it is a label, name it with --label."


def blank_warnings(chosen: Sequence[Tag], questions: Sequence[Question]) -> Iterator[str]:
    unsaid = [
        question.name
        for control, question in zip(chosen, questions, strict=True)
        if not (question.optional or control.get("required"))
    ]
    if unsaid and len(questions) > 1:
        yield (
            f"A task stays open while any of these is left blank: {listed(unsaid)}. "
            'Where blank can be the right answer, add required="false" to the control.'
        )


def confidence_warnings(questions: Sequence[Question], guessed: Sequence[Tag], unread: Sequence[Tag]) -> Iterator[str]:
    """guessed: the controls that were taken for labels without the lead's say."""
    controls = dict.fromkeys(question.confidence for question in questions)
    yield from (_default_warning(control) for control in controls if control and control.default is not None)
    if None not in controls:
        return
    for tag in filter(asks_confidence, unread):
        yield f"{tag} is not read as a label's confidence: it {scale_obstacle(tag) or 'is about another control'}."
    if any(controls):
        return
    scales = [tag for tag in unread if tag.is_a("Rating", "Number") and not (asks_confidence(tag) or obstacle(tag))]
    ratings = [tag for tag in guessed if tag.is_a("Rating") and len(questions) > 1]
    for tags, fate in ((scales, "not read"), (ratings, "read as a label")):
        if tags:
            yield (
                f"Nothing says that {listed(tags)} is about confidence, so it is {fate}. "
                f"If it is the confidence, pass --confidence {tags[0].name if len(tags) == 1 else 'NAME'}."
            )


def _default_warning(control: ConfidenceControl) -> str:
    assert control.default is not None
    start = control.words[control.values.index(control.default)] if control.words else f"{control.default:g}"
    setting = 'selected="true"' if control.words else "defaultValue"
    return (
        f'{control.kind} "{control.name}" starts at {start}, which looks the same as leaving it untouched, so '
        f'{start} is read as "not stated". Remove {setting} from the labeling config to make it count.'
    )
