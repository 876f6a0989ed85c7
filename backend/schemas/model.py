"""The arrays of the Redis key `model`."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from strategies.fitted import Model
from strategies.lesson import Lesson

type Arrays = Mapping[str, NDArray[Any]]


def encode_model(model: Model) -> Arrays:
    arrays: Arrays = {
        "team": model.team,
        "people": model.people,
        "reputation": model.reputation,
        "skill_sd": model.skill_sd,
        "information": model.information,
        "team_sureness": model.team_sureness,
        "habits": model.habits,
        "careless": model.careless,
        "label_counts": model.label_counts,
        "class_scores": model.class_scores,
        "hint_weights": model.hint_weights,
        "hints": model.hints,
        "regions": model.regions,
        "expertise": model.expertise,
        "studied": model.studied,
    }
    if (lesson := model.lesson) is None:
        return arrays
    return {
        **arrays,
        "points": lesson.points,
        "density": lesson.density,
        "predicted": lesson.predicted,
        "errors": lesson.errors,
        "trained_on": lesson.trained_on,
    }


def decode_model(arrays: Arrays) -> Model:
    return Model(
        team=arrays["team"],
        people=arrays["people"],
        reputation=arrays["reputation"],
        skill_sd=arrays["skill_sd"],
        information=arrays["information"],
        team_sureness=arrays["team_sureness"],
        habits=arrays["habits"],
        careless=arrays["careless"],
        label_counts=arrays["label_counts"],
        class_scores=arrays["class_scores"],
        hint_weights=arrays["hint_weights"],
        hints=arrays["hints"],
        regions=arrays["regions"],
        expertise=arrays["expertise"],
        studied=arrays["studied"],
        lesson=_decode_lesson(arrays) if "points" in arrays else None,
    )


def _decode_lesson(arrays: Arrays) -> Lesson:
    return Lesson(
        points=arrays["points"],
        density=arrays["density"],
        predicted=arrays["predicted"],
        errors=arrays["errors"],
        trained_on=arrays["trained_on"],
    )
