"""A Data Manager tab for each person, which shows the tasks that carry their marker."""

from collections.abc import Mapping
from typing import Any

from backend.label_studio.project import StudioProject, task_filter
from backend.label_studio.records import marker_prefix

# Label Studio opens a project on its first tab. Ours is empty, so that its Label button serves nothing.
LANDING = 0
_LANDING_NAME = "Pick your tab"

_REVEALING = [
    f"tasks:{column}"
    for column in (
        "annotations_results",
        "annotations_ids",
        "annotators",
        "total_annotations",
        "cancelled_annotations",
        "completed_at",
        "updated_by",
        "avg_lead_time",
        "predictions_results",
        "predictions_score",
        "predictions_model_versions",
        "total_predictions",
    )
]
_CLUTTER = [
    f"tasks:{column}"
    for column in ("inner_id", "file_upload", "storage_filename", "created_at", "updated_at", "draft_exists")
]


def ensure_tabs(project: StudioProject, people: Mapping[int, str], known: Mapping[int, int]) -> dict[int, int]:
    """Make, mend and remove tabs until each of `people` has theirs. Returns tab ids by person."""
    call, views = project.session.call, _views(project)
    names = {LANDING: _LANDING_NAME, **people}
    tabs = _ours(views, names, known)
    for person in tabs.keys() - names.keys():
        call("DELETE", f"/api/dm/views/{tabs.pop(person)}/")
    for double in _titled(views, names) - set(tabs.values()):
        call("DELETE", f"/api/dm/views/{double}/")
    for person, name in names.items():
        body = {"project": project.id, "data": _tab(person, name)}
        if person not in tabs:
            tabs[person] = call("POST", "/api/dm/views/", body)["id"]
        elif not _routes(views[tabs[person]], _tab(person, name)):
            call("PATCH", f"/api/dm/views/{tabs[person]}/", body)
    if tabs[LANDING] != known.get(LANDING):
        order = dict.fromkeys([tabs[LANDING], *views, *tabs.values()])
        call("POST", "/api/dm/views/order/", {"project": project.id, "ids": list(order)})
    return tabs


def tabs_to_mend(project: StudioProject, people: Mapping[int, str], known: Mapping[int, int]) -> list[str]:
    """The names of those that `ensure_tabs` would make or mend."""
    views, names = _views(project), {LANDING: _LANDING_NAME, **people}
    tabs = _ours(views, names, known)
    return [
        name
        for person, name in names.items()
        if person not in tabs or not _routes(views[tabs[person]], _tab(person, name))
    ]


def remove_tabs(project: StudioProject, members: Mapping[int, str], known: Mapping[int, int]) -> int:
    views = _views(project)
    tabs = _titled(views, {LANDING: _LANDING_NAME, **members}) | (views.keys() & known.values())
    for tab in tabs:
        project.session.call("DELETE", f"/api/dm/views/{tab}/")
    return len(tabs)


def _views(project: StudioProject) -> dict[int, dict[str, Any]]:
    return {
        view["id"]: view["data"] or {} for view in project.session.call("GET", "/api/dm/views/", project=project.id)
    }


def _ours(views: Mapping[int, dict[str, Any]], names: Mapping[int, str], known: Mapping[int, int]) -> dict[int, int]:
    """By the id on record, or else by title: a crash can come between making a tab and recording it."""
    titled = {str(data.get("title")): view for view, data in views.items()}
    by_title = {person: titled[_title(name)] for person, name in names.items() if _title(name) in titled}
    return by_title | {person: view for person, view in known.items() if view in views}


def _titled(views: Mapping[int, dict[str, Any]], names: Mapping[int, str]) -> set[int]:
    """A person can have two, if Label Studio made the first after its call was given up."""
    titles = set(map(_title, names.values()))
    return {view for view, data in views.items() if str(data.get("title")) in titles}


def _title(name: str) -> str:
    return f"{name} · Surelabel"


def _tab(person: int, name: str) -> dict[str, Any]:
    if person == LANDING:
        filters = [task_filter("id", "less", "Number", 0)]
    else:
        filters = [
            task_filter("predictions_model_versions", "contains", "List", [marker_prefix(person)]),
            # Also keeps a skipped task from coming back to the skipper, in that skip mode.
            task_filter("annotators", "not_contains", "List", person),
        ]
    return {
        "title": _title(name),
        "type": "list",
        "target": "tasks",
        "filters": {"conjunction": "and", "items": filters},
        # A marker touches its task, so this is first in, first out. By id, a high id would wait for ever.
        "ordering": ["tasks:updated_at"],
        # Without a selection, the main button is "Label All Tasks", which drops the filter.
        "selected": {"all": True, "excluded": []},
        "hiddenColumns": {"explore": _REVEALING + _CLUTTER, "labeling": _REVEALING + _CLUTTER},
    }


def _routes(found: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether the tab still does its job. Column widths and the like are the person's own business."""
    group = found.get("filters") or {}
    items = [{key: item.get(key) for key in wanted["filters"]["items"][0]} for item in group.get("items", [])]
    hidden = (found.get("hiddenColumns") or {}).get("explore") or []
    same = all(found.get(key) == wanted[key] for key in ("title", "ordering", "selected"))
    return (
        same
        and {"conjunction": group.get("conjunction"), "items": items} == wanted["filters"]
        and set(_REVEALING) <= set(hidden)
    )
