"""The controls that can hold a label: what each asks, or why it cannot be read."""

import re
from collections.abc import Sequence

from backend.label_studio.config_tags import Tag, obstacle, option_paths
from backend.label_studio.questions import BLANK, Question
from backend.label_studio.results import VALUE_KEYS, Kind, Path, class_name
from strategies.limits import MOST_CLASSES, MOST_OPTIONS

LARGE_TAXONOMY = 62  # choices
SPANS, REGIONS = "marks spans, which is not supported", "marks boxes or other regions, which is not supported"


def kind_of(control: Tag) -> Kind | None:
    return next((kind for kind in VALUE_KEYS if control.is_a(kind)), None)


def unfit(control: Tag) -> str | None:
    """Why a control cannot be a question, if it cannot."""
    if re.search("rectangle|polygon|ellipse|keypoint|brush|bitmask|vector|magicwand", control.kind.lower()):
        return REGIONS
    if control.kind.lower().endswith("labels") or control.is_on("labeling"):
        return SPANS
    if not kind_of(control):
        return "is not supported as a label"
    if reason := obstacle(control):
        return reason
    if control.is_a("Rating") and not 2 <= _stars(control) <= MOST_CLASSES:
        return f'has maxRating="{control.get("maxRating")}", which must be from 2 to {MOST_CLASSES}'
    count = len(_paths(control))
    if _is_multiple(control) and count > MOST_OPTIONS:
        return f"allows several of {count:,} choices, and the limit is {MOST_OPTIONS} ({MOST_CLASSES} for one answer)"
    if count > MOST_CLASSES:
        return f"has {count:,} choices, and the limit is {MOST_CLASSES}"
    return None if count else "has no choices"


def is_flag(control: Tag) -> bool:
    """A lone checkbox, such as "needs review"."""
    return len(_paths(control)) == 1


def is_follow_up(tag: Tag) -> bool:
    """Whether it is hidden until, or once, something else is picked."""
    return any(around.get("visibleWhen") not in ("", "no-region-selected") for around in tag.lineage())


def is_held_to_one_path(control: Tag) -> bool:
    """A taxonomy allows any number of paths unless told otherwise. A large one is far more likely to ask for one."""
    return control.is_a("Taxonomy") and not control.get("maxUsages") and len(_paths(control)) > LARGE_TAXONOMY


def question_in(control: Tag, asked: Sequence[Tag], tags: Sequence[Tag]) -> Question:
    """asked: all the controls that ask for a label, chosen or not. tags: the whole config."""
    kind, paths, multiple = kind_of(control), _paths(control), _is_multiple(control)
    assert kind
    optional = is_flag(control) or is_follow_up(control) or _may_be_passed(control, asked, tags)
    classes = [*map(class_name, paths), *[BLANK] * (optional and not multiple)]
    return Question(
        name=control.name,
        to_name=control.name if kind == "Pairwise" else target_of(control, tags),
        kind=kind,
        classes=tuple(dict.fromkeys(classes)),
        paths=tuple(paths) if kind == "Taxonomy" or control.is_on("allowNested") else (),
        multiple=multiple,
        optional=optional,
    )


def target_of(control: Tag, tags: Sequence[Tag]) -> str:
    """The name of what a control is about. The editor supplies one that is left out."""
    objects = (tag.name for tag in tags if not tag.get("toName") and tag.name and "$" in tag.value)
    return control.get("toName").split(",")[0] or next(objects, "")


def _may_be_passed(control: Tag, asked: Sequence[Tag], tags: Sequence[Tag]) -> bool:
    """Few configs say `required` at all, so its absence means something only beside a question that has it."""
    if control.get("required"):
        return not control.is_on("required")
    if control.is_a("Pairwise"):  # which cannot be required
        return False
    guards_the_rest = any(
        (tag.get("visibleWhen"), tag.get("whenTagName"), tag.get("whenChoiceValue"))
        == ("choice-unselected", control.name, "")
        for tag in tags
    )
    others_required = any(tag.is_on("required") and not is_follow_up(tag) for tag in asked)
    # A taxonomy allows several paths unasked. On its own, it is there to class every task.
    is_tick_list = _is_multiple(control) and (control.is_a("Choices") or len(asked) > 1)
    return is_tick_list or guards_the_rest or others_required


def _is_multiple(control: Tag) -> bool:
    if control.is_a("Taxonomy"):
        return control.get("maxUsages") != "1" and not is_held_to_one_path(control) and not is_flag(control)
    return control.get("choice").lower() == "multiple" and not is_flag(control)


def _stars(rating: Tag) -> int:
    stars = rating.get("maxRating").strip() or "5"
    return int(stars) if re.fullmatch(r"\d{1,9}", stars) else 0


def _paths(control: Tag) -> list[Path]:
    """What can be picked."""
    if control.is_a("Pairwise"):
        return [("left",), ("right",)]
    if control.is_a("Rating"):
        return [(str(stars + 1),) for stars in range(_stars(control))]
    paths = option_paths(control)
    if control.is_a("Choices") and not control.is_on("allowNested"):
        return [path for path in paths if len(path) == 1]  # the editor leaves out the nested ones
    if control.is_a("Choices") or control.is_on("leafsOnly"):  # in Choices, a parent stands for all its children
        parents = {path[:-1] for path in paths}
        return [path for path in paths if path not in parents]
    return paths
