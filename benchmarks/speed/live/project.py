"""A Label Studio project in mid-flight, with short texts and simulated answers."""

import random
from collections.abc import Callable
from typing import Any

from backend.demo.member import Member, result

CLASSES = ("billing", "delivery", "returns", "account", "other")
CONFIG = f"""<View><Text name="item" value="$text"/>
<Choices name="label" toName="item">{"".join(f'<Choice value="{name}"/>' for name in CLASSES)}</Choices>
<Rating name="confidence" toName="item"/></View>"""
EARLIER_MEMBERS, ANSWERS_A_FINISHED_TASK, FINISHED_SHARE = 30, 4, 0.75  # three answers a task in all
WORDS, TELLING_SHARE, IMPORTED_AT_ONCE = 5000, 0.15, 2500


def simulated_answer(dice: random.Random, person: int, truth: str) -> tuple[str, int]:
    """A label and its stars. People are right 70% to 95% of the time, and surer when they are."""
    is_right = dice.random() < 0.7 + 0.25 * (person % 6) / 5
    label = truth if is_right else dice.choice([name for name in CLASSES if name != truth])
    return label, dice.choice((3, 4, 5, 5) if is_right else (1, 2, 3, 4))


def build(url: str, tasks: int, on_progress: Callable[[int, int], None]) -> None:
    """As project 1 of an empty Label Studio. The first tasks are finished, by members who have since left off."""
    dice = random.Random(tasks)
    members = [Member(url, f"simulated-earlier-{number}@example.com") for number in range(EARLIER_MEMBERS)]
    members[0].call("POST", "/api/projects/", {"title": "Messages (simulated)", "label_config": CONFIG})
    for start in range(0, tasks, IMPORTED_AT_ONCE):
        on_progress(start, tasks)
        numbers = range(start, min(start + IMPORTED_AT_ONCE, tasks))
        batch = [_task(dice, members if number < FINISHED_SHARE * tasks else []) for number in numbers]
        members[0].call("POST", "/api/projects/1/import", batch)


def _task(dice: random.Random, members: list[Member]) -> dict[str, Any]:
    kind = dice.randrange(len(CLASSES))
    words = (int(WORDS ** dice.random()) for _ in range(dice.randint(8, 30)))
    told = (word * len(CLASSES) + (kind if dice.random() < TELLING_SHARE else dice.randrange(5)) for word in words)
    text = " ".join("".join(chr(ord("a") + int(digit)) for digit in f"{word:03}") for word in told)
    annotations = [
        {"completed_by": member.id, "result": result(*simulated_answer(dice, member.id, CLASSES[kind]))}
        for member in dice.sample(members, min(len(members), ANSWERS_A_FINISHED_TASK))
    ]
    return {"data": {"text": text, "truth": CLASSES[kind]}, "annotations": annotations}
