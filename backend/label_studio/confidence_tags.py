"""Tell which tags of a labeling config ask for a confidence, and on what scale."""

import math
import re
from collections.abc import Sequence
from typing import Literal

from backend.errors import SurelabelError
from backend.label_studio.confidence_control import ConfidenceControl
from backend.label_studio.confidence_scale import build_choices_control, infer_scale
from backend.label_studio.confidence_words import plain_number, rank_words, split_words
from backend.label_studio.config_tags import Tag, obstacle, option_paths, options, stored_as
from strategies.limits import MOST_CLASSES

KINDS = ("Rating", "Number", "Choices")

_NAMES = {"confidence", "confident", "conf", "certainty", "sure", "sureness", "confiance", "confianza", "confianca"}
_NAMES |= {"konfidenz", "уверенность", "置信度", "信心", "確信度"}
_FEELINGS = {"confident", "confidence", "unconfident", "sure", "unsure", "certain", "uncertain"}
_QUESTION = re.compile(
    r"(confident|sure|certain) are you|are you (confident|sure|certain)|your (\w+ )?(confidence|certainty)"
    r"|^\W*\d*\W*(annotator |annotation )?(confidence|certainty)( level| score| rating)?\s*($|[:(?])",
    re.IGNORECASE,
)


def subject(control: Tag) -> list[str]:
    """What a control is about, by its name: the same for "topic2" and "topic2_confidence"."""
    return [word for word in split_words(control.name) if word not in _NAMES] + re.findall(r"\d+", control.name)


def asks_confidence(control: Tag) -> bool:
    """Whether the control's name, the Header above it or its choices say that it is about confidence."""
    if not control.is_a(*KINDS):
        return False
    if not _NAMES.isdisjoint(split_words(control.name)):
        return True
    if sum(not _FEELINGS.isdisjoint(split_words(option.value)) for option in options(control)) >= 2:
        return rank_words([option.value for option in options(control)]) is not None
    siblings = control.parent.children if control.parent else [control]
    above = siblings[: siblings.index(control)][-1:]
    return any(tag.is_a("Header", "Text") and _QUESTION.search(tag.value) for tag in above)


def scale_obstacle(control: Tag) -> str | None:
    """Why a control cannot hold a confidence, if it cannot."""
    if not control.is_a(*KINDS):
        return "is not a Rating, a Number or Choices"
    if obstacle(control) or not control.is_a("Choices"):
        return obstacle(control)
    if control.get("choice").lower() == "multiple":
        return 'allows several answers (choice="multiple")'
    if any(map(options, options(control))):
        return "has nested choices"
    if len(options(control)) > MOST_CLASSES:
        return f"has more than {MOST_CLASSES} choices"
    return "has fewer than two choices" if len(option_paths(control)) < 2 else None


def confidence_controls(controls: Sequence[Tag], order: Sequence[str] | None) -> dict[Tag, ConfidenceControl]:
    """order: the flag --confidence-order, which is for those of the controls that have its words."""
    if order and not controls:
        raise SurelabelError("--confidence-order needs a confidence control. Name its Choices with --confidence.")
    worded = [control for control in controls if control.is_a("Choices")]
    ordered = [control for control in worded if order and _ranked(control, order)] or worded or controls
    return {control: _confidence_control(control, order if control in ordered else None) for control in controls}


def _confidence_control(control: Tag, order: Sequence[str] | None) -> ConfidenceControl:
    if reason := scale_obstacle(control):
        raise SurelabelError(
            f"{control} cannot give the confidence: it {reason}. Name another control with --confidence, or pass "
            "--confidence none."
        )
    if control.is_a("Choices"):
        return _from_choices(control, order)
    if order:
        raise SurelabelError(f"--confidence-order is for Choices, and the confidence is in {control}. Leave it out.")
    default = _number(control, "defaultValue")
    if control.is_a("Rating"):
        kind: Literal["Rating", "Number"] = "Rating"
        low, high, remedy = 1.0, _number(control, "maxRating", otherwise=5), "Set maxRating to 2 or more"
    else:
        # Label Studio ignores "minimum" and "maximum", but they say what was meant. Browsers end a slider at 100.
        kind, remedy = "Number", 'Give it one, such as min="0" max="100",'
        low = _number(control, "min", "minimum", otherwise=0)
        high = _number(control, "max", "maximum", otherwise=100 if control.is_on("slider") else math.nan)
    if not low < high:
        raise SurelabelError(f"{control} has no range. {remedy} in the labeling config, or pass --confidence none.")
    has_two_values = plain_number(control.get("step")) == high - low
    values = (low, high) if has_two_values else (low, (low + high) / 2, high)
    return ConfidenceControl(
        name=control.name,
        kind=kind,
        low=low,
        high=high,
        is_probability=infer_scale(values, is_complete=True).is_probability,
        default=default if low <= default <= high else None,
    )


def _number(control: Tag, *attributes: str, otherwise: float = math.nan) -> float:
    for attribute in attributes:
        if text := control.get(attribute):
            try:
                number = float(text)
            except ValueError:
                number = math.nan
            if not math.isfinite(number):
                raise SurelabelError(f'{control} has {attribute}="{text}". Make that a number in the labeling config.')
            return number
    return otherwise


def _from_choices(control: Tag, order: Sequence[str] | None) -> ConfidenceControl:
    ranked = _in_given_order(control, order) if order else _in_natural_order(control)
    # An export holds only the aliases, so they decide the scale here too.
    result = build_choices_control(control.name, list(map(stored_as, ranked)))
    selected = (value for option, value in zip(ranked, result.values, strict=True) if option.is_on("selected"))
    return result.model_copy(update={"default": next(selected, None)})


def _in_natural_order(control: Tag) -> list[Tag]:
    # What annotators read comes first; an alias may be a mere code.
    for words in ([option.value for option in options(control)], [stored_as(option) for option in options(control)]):
        if ranked := rank_words(words):
            return [options(control)[words.index(word)] for word in ranked]
    raise SurelabelError(
        f"Cannot tell the order of the choices in {control}: {_listed(control)}. List them, lowest first, with "
        "--confidence-order, or pass --confidence none."
    )


def _ranked(control: Tag, order: Sequence[str]) -> list[Tag] | None:
    known = {word.strip().casefold(): tag for tag in options(control) for word in (tag.value, stored_as(tag))}
    ranked = [known[key] for word in order if (key := word.strip().casefold()) in known]
    return ranked if len(order) == len(set(ranked)) == len(options(control)) else None


def _in_given_order(control: Tag, order: Sequence[str]) -> list[Tag]:
    if not (ranked := _ranked(control, order)):
        raise SurelabelError(
            f"--confidence-order is {', '.join(order)}, but must list each choice of {control} once, lowest first: "
            f"{_listed(control)}."
        )
    return ranked


def _listed(control: Tag) -> str:
    return ", ".join(map(stored_as, options(control)))
