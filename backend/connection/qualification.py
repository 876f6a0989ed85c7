"""The tasks that everyone answers first."""

import random
from collections.abc import Mapping

from backend.errors import SurelabelError
from backend.label_studio.records import Task
from backend.store.settings import Options


def choose_qualifying(
    options: Options, tasks: Mapping[int, Task], before: list[int], has_reviewer: bool, seed: int
) -> list[int]:
    """Those chosen before, then those with a trusted label, then untouched ones that a reviewer can be served."""

    def is_gold(task: Task) -> bool:
        return options.trust_ground_truth and any(a.ground_truth and a.readings for a in task.annotations)

    if len(before) >= options.qualification:
        return before[: options.qualification]
    candidates = [task for task in tasks.values() if has_reviewer or is_gold(task) or task.id in before]
    if len(candidates) < options.qualification:
        lack = f"there are {len(tasks):,} tasks to choose from. Give a smaller number"
        if len(tasks) >= options.qualification:
            lack = f"{len(candidates):,} tasks have a true label. Name --reviewers, or use --trust-ground-truth"
        raise SurelabelError(f"--qualification is {options.qualification}, and {lack}.")
    random.Random(seed).shuffle(candidates)
    candidates.sort(key=lambda task: (task.id not in before, not is_gold(task), bool(task.annotations)))
    return sorted(task.id for task in candidates[: options.qualification])
