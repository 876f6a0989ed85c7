"""Whether this Label Studio keeps each person to their own tasks. Nothing here changes anything."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from backend.errors import SurelabelError
from backend.label_studio.form import Form
from backend.label_studio.project import StudioProject, task_filter
from backend.label_studio.records import Task, TaskJson, marker_prefix

# These faults are the browser's, so no call to the server can show them.
OLDEST = (1, 14)  # before it, the filter is dropped in spite of the selection
OLDEST_WITH_BUTTON = (1, 23)  # 1.21 clears the selection when a tab is opened; 1.22 was not tried
TESTED = "1.23.2"
TABS_TRIED, TASKS_TRIED, LOOKS = 3, 50, 3
_NOBODY = 0
_REMEDY = f"Use Label Studio {TESTED}, on which Surelabel is tested."


def require_release(project: StudioProject) -> str:
    """All that can be tried before there are tabs. Returns the release, as Label Studio names it."""
    release = str(project.session.call("GET", "/api/version/").get("release", "of an unknown release"))
    if _is_before(release, OLDEST):
        raise SurelabelError(f"In Label Studio {release}, a tab's Label button serves other people's tasks. {_REMEDY}")
    unknown = task_filter("predictions_model_versions", "contains", "List", [marker_prefix(_NOBODY)])
    if _listed(project, query=json.dumps({"filters": {"conjunction": "and", "items": [unknown]}}))["tasks"]:
        raise SurelabelError(f"This Label Studio ignores the filter that keeps a tab to one person's tasks. {_REMEDY}")
    return release


def release_warning(release: str) -> str | None:
    if _is_before(release, OLDEST_WITH_BUTTON):
        return (
            f"In Label Studio {release}, a tab's Label button may serve other people's tasks. "
            f"Have people start from their links alone, or upgrade to {TESTED}."
        )
    return None


def require_tabs(project: StudioProject, form: Form, tabs: Mapping[int, int], queues: Mapping[int, list[int]]) -> None:
    """Tries the tabs with the longest queues. Both are by person."""
    for person in sorted(queues.keys() & tabs.keys(), key=lambda person: -len(queues[person]))[:TABS_TRIED]:
        if not project.session.call("GET", f"/api/dm/views/{tabs[person]}/")["data"].get("selected"):
            raise SurelabelError(f"This Label Studio drops the selection that keeps a tab's filter on. {_REMEDY}")
        wrong = _misplaced(project, form, person, tabs[person], queues[person])
        for _ in range(LOOKS - 1):  # people and the router are at work meanwhile, so only a lasting fault counts
            if wrong:
                wrong &= _misplaced(project, form, person, tabs[person], queues[person])
        if wrong:
            raise SurelabelError(f"Tab {tabs[person]} and its markers disagree about task {min(wrong)}. {_REMEDY}")


def _is_before(release: str, other: tuple[int, int]) -> bool:
    number = re.match(r"(\d+)\.(\d+)", release)
    return number is not None and (int(number[1]), int(number[2])) < other


def _misplaced(project: StudioProject, form: Form, person: int, tab: int, queue: Sequence[int]) -> set[int]:
    listing = _listed(project, view=tab, fields="all")
    shown = {task["id"]: TaskJson.model_validate(task).read(form) for task in listing["tasks"]}
    wrong = {id for id, task in shown.items() if not _belongs(task, person)}
    if len(shown) == listing["total"]:
        absent = project.tasks_by_id([id for id in queue if id not in shown])
        wrong |= {task.id for task in absent if _belongs(task.read(form), person)}
    return wrong


def _belongs(task: Task, person: int) -> bool:
    return any(marker.person == person and not task.has_spent(marker) for marker in task.markers.values())


def _listed(project: StudioProject, **params: Any) -> Any:
    quietly = {"review": "1", "resolve_uri": "false"}  # fetches no model's predictions
    return project.session.call("GET", "/api/tasks/", project=project.id, page_size=TASKS_TRIED, **quietly, **params)
