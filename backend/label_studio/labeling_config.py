"""Find the questions, the confidence and the shown data in a project's labeling config."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from xml.sax.saxutils import quoteattr

from backend.errors import SurelabelError
from backend.label_studio.confidence_pairing import pair_up
from backend.label_studio.confidence_tags import asks_confidence, confidence_controls, scale_obstacle
from backend.label_studio.config_tags import Tag, read_tags, variables
from backend.label_studio.config_warnings import blank_warnings, confidence_warnings, label_warnings
from backend.label_studio.form import Form, Shown
from backend.label_studio.question_control import is_flag, is_follow_up, kind_of, question_in, target_of, unfit
from backend.label_studio.questions import Question
from backend.wording import listed
from strategies.limits import MOST_MODELS

_SUPPORTED = "Choices, a Taxonomy, a Pairwise or a Rating about the whole task"
NO_CONTROL = "none"
MOST_CONTROLS = 1000


def parse_form(
    config: str,
    labels: Sequence[str] | None = None,
    confidences: Sequence[str] | None = None,
    confidence_order: Sequence[str] | None = None,
) -> Form:
    """The arguments after `config` are the flags --label, --confidence (names, or "none") and --confidence-order."""
    tags = read_tags(config)
    controls = [tag for tag in tags if tag.name and (tag.get("toName") or kind_of(tag))]
    if len(controls) > MOST_CONTROLS:
        raise SurelabelError(
            f"The labeling config has {len(controls):,} controls, and the limit is {MOST_CONTROLS:,}. "
            "Shorten it in Settings > Labeling Interface."
        )
    given = [
        None if name.lower() == NO_CONTROL else _named(controls, name, "--confidence") for name in confidences or []
    ]
    rest = [tag for tag in controls if tag not in given]
    chosen = _named_labels(controls, labels, given) if labels else _find_labels(rest)
    asked = [tag for tag in rest if tag in chosen or not (unfit(tag) or asks_confidence(tag) or is_flag(tag))]
    plain = {tag: question_in(tag, asked, tags) for tag in asked}
    _check_size([plain[tag] for tag in chosen])
    scales = given if labels and len(given) == len(chosen) else _find_scales(chosen, given, asked, controls)
    stated = confidence_controls(list(dict.fromkeys(filter(None, scales))), confidence_order)
    questions = [
        plain[tag].model_copy(update={"confidence": stated[scale] if scale else None})
        for tag, scale in zip(chosen, scales, strict=True)
    ]
    unread = [tag for tag in controls if tag not in chosen and tag not in scales]
    warnings = list(label_warnings(chosen, [] if labels else unread))
    if any(given) or not given:
        warnings += confidence_warnings(questions, [] if labels else chosen, unread)
    warnings += blank_warnings(chosen, questions)
    always_shown = [plain[tag] for tag in asked if not is_follow_up(tag)]
    return Form(
        questions=tuple(questions),
        shown=_shown(tags),
        may_be_empty=bool(always_shown) and all(question.optional for question in always_shown),
        ignored=tuple(map(str, unread)),
        warnings=tuple(warnings),
    )


def follow_form(
    config: str, before: Form, confidences: Sequence[str] | None, confidence_order: Sequence[str] | None
) -> Form:
    """Read a config that was edited mid-job. Routing goes on if a confidence control comes or goes, but not a label."""
    present = {tag.name for tag in read_tags(config)}
    known = [
        q.confidence.name if q.confidence and q.confidence.name in present else NO_CONTROL for q in before.questions
    ]
    # The lead's flags stand. Without any, a question that lacks a control may have been given one.
    kept = NO_CONTROL not in known or (confidences and set(known) != {NO_CONTROL})
    attempts = [known] if kept else [confidences, None, known]
    for wanted, order in product(attempts, (confidence_order, None)):
        with suppress(SurelabelError):
            return parse_form(config, before.names, wanted, order)
    return parse_form(config, before.names, [NO_CONTROL])


def with_confidence_control(config: str, form: Form) -> str:
    """The same text, with a question and five stars added after the last question, where they are always seen."""
    tags = read_tags(config)
    questions = [tag for tag in tags if tag.name in form.names and kind_of(tag)]
    compared = [name for tag in questions if tag.is_a("Pairwise") for name in tag.get("toName").split(",")]
    above = [tag for tag in tags if tag in questions or tag.name in compared]
    last = above[-1]
    while (around := last.parent) and around.parent:
        if around.is_a("View") and not is_follow_up(around) and all(around in tag.lineage() for tag in above):
            break
        last = around
    name = "confidence"
    while any(tag.name == name for tag in tags):
        name += "_"
    encoded, target = config.encode(), quoteattr(target_of(questions[-1], tags))
    line_start = re.search(r"(\r?\n[ \t]*)[^\n]*\Z", encoded[: last.start].decode())
    gap = line_start[1] if line_start else ""
    added = f'{gap}<Header value="How sure are you?"/>{gap}<Rating name="{name}" toName={target} maxRating="5"/>'
    return encoded[: last.end].decode() + added + encoded[last.end :].decode()


def _named(controls: list[Tag], name: str, flag: str) -> Tag:
    for control in controls:
        if control.name == name:
            return control
    raise SurelabelError(
        f'The labeling config has no control named "{name}". Give {flag} one of: {listed(controls) or "(none)"}.'
    )


def _named_labels(controls: list[Tag], names: Sequence[str], scales: Sequence[Tag | None]) -> list[Tag]:
    chosen = [_named(controls, name, "--label") for name in dict.fromkeys(names)]
    for control in chosen:
        if control in scales:
            raise SurelabelError(f"--label and --confidence both name {control}. Give each a control of its own.")
        if reason := unfit(control):
            raise SurelabelError(f"{control} {reason}. Give --label {_SUPPORTED}.")
    return chosen


def _find_labels(controls: list[Tag]) -> list[Tag]:
    usable = [tag for tag in controls if not unfit(tag)]
    questions = [tag for tag in usable if not (asks_confidence(tag) or is_flag(tag))]
    if not questions and len(usable) == len(controls):
        # With nothing else to label, a lone checkbox is the label, or else "consumer_confidence" is.
        questions = [tag for tag in usable if is_flag(tag)] or usable
    if not questions:
        passed_over = {True: "is a lone checkbox (--label overrules)", False: "is about confidence (--label overrules)"}
        reasons = [f"{tag} {unfit(tag) or passed_over[is_flag(tag)]}" for tag in controls]
        raise SurelabelError(
            f"The labeling config has no usable label: {listed(reasons, '; ') or 'it has no control'}. "
            f"Surelabel needs {_SUPPORTED}; add one in Settings > Labeling Interface."
        )
    return questions


def _check_size(questions: Sequence[Question]) -> None:
    models = sum(len(question.classes) if question.multiple else 1 for question in questions)
    if models > MOST_MODELS:
        raise SurelabelError(
            f"The labeling config asks {models:,} questions, counting each choice of a multi-select as one, and the "
            f"limit is {MOST_MODELS}. Name those that matter with --label."
        )


def _find_scales(chosen: list[Tag], given: list[Tag | None], asked: list[Tag], controls: list[Tag]) -> list[Tag | None]:
    if not given:
        scales = [tag for tag in controls if tag not in asked and asks_confidence(tag) and not scale_obstacle(tag)]
        return pair_up(chosen, scales, asked, controls)
    if len(given) == 1:
        return given * len(chosen)
    paired = pair_up(chosen, list(dict.fromkeys(filter(None, given))), asked, controls)
    if not set(given) <= set(paired):
        raise SurelabelError(
            f"Cannot tell which confidence goes with which of {listed([tag.name for tag in chosen])}. "
            "List the questions with --label, and give --confidence a control or none for each, in the same order."
        )
    return paired


def _shown(tags: list[Tag]) -> tuple[Shown, ...]:
    shown: dict[str, Shown] = {}
    displays = [
        tag for tag in tags if not tag.is_a("View", "Style") and not any(t.get("toName") for t in tag.lineage())
    ]
    # A field that is both an Image and a caption in a Header is an image.
    for tag in sorted(displays, key=lambda tag: tag.is_a("Header")):
        for field in variables(f"{tag.value} {tag.get('valueList')}"):
            shown.setdefault(field, Shown(field=field, tag=tag.kind, is_url=tag.get("valueType").lower() == "url"))
    return tuple(shown.values())
