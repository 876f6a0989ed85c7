"""Reading and writing one project's settings, tasks and predictions."""

import itertools
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from backend.label_studio.records import (
    AnnotationJson,
    Marker,
    PredictionJson,
    Project,
    Stamp,
    StampJson,
    TaskJson,
    is_our_version,
)
from backend.label_studio.session import Session, StudioError

PAGE = 500  # or fewer, where Label Studio's TASK_API_PAGE_SIZE_MAX says so
IDS_IN_A_URL = 150
COMMIT_SECONDS = 3
MAX_VERSION_DELETE_COUNT = 1000  # Label Studio runs 18 queries per deleted prediction, all within one request

# Naming the fields makes a read two to three times quicker. Label Studio applies the one list at every level.
_READ = TaskJson.model_fields | AnnotationJson.model_fields | PredictionJson.model_fields
_WHOLE: dict[str, Any] = {"fields": "all", "include": ",".join(_READ)}


class Totals(NamedTuple):
    tasks: int
    annotations: int
    predictions: int


class ScoredPrediction(PredictionJson):
    score: float | None


class TaskPredictions(BaseModel):
    id: int
    total_predictions: int  # Label Studio's counter, which can differ from len(predictions)
    predictions: list[ScoredPrediction]


def task_filter(column: str, operator: str, kind: str, value: Any) -> dict[str, Any]:
    return {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}


def _build_query(filters: list[dict[str, Any]], task_ids: Sequence[int]) -> dict[str, Any]:
    """Return a Data Manager query. With empty `task_ids`, it selects every task that passes `filters`."""
    query: dict[str, Any] = {"filters": {"conjunction": "and", "items": filters}}
    if task_ids:
        query["selectedItems"] = {"all": False, "included": task_ids}
    return query


def first_tasks(pages: Iterable[list[TaskJson]], count: int) -> list[TaskJson]:
    """Reads no further than it must."""
    return list(itertools.islice(itertools.chain.from_iterable(pages), count))


class StudioProject:
    def __init__(self, session: Session, project: int) -> None:
        self.session = session
        self.id = project

    def read(self, uid: str | None = None) -> Project:
        """With `uid`, refuses a project that merely has the same number, as after Label Studio was set up anew."""
        fields = ",".join(Project.model_fields)  # which spares Label Studio counting through all the tasks
        try:
            project = Project.model_validate(self.session.call("GET", f"/api/projects/{self.id}/", include=fields))
        except ValidationError:
            raise self.session.not_label_studio() from None
        except StudioError as error:
            if error.status != 404:
                raise
            message = f"{self.session.url} has no project {self.id}. The number is in the project's address."
            raise StudioError(message, 404) from None
        if uid not in (None, project.uid):
            raise StudioError(f"Project {self.id} at {self.session.url} is not the one that was connected.", 404)
        return project

    def update(self, **settings: Any) -> None:
        self.session.call("PATCH", f"/api/projects/{self.id}/", settings)

    def token_owner(self) -> int:
        return int(self.session.call("GET", "/api/current-user/whoami")["id"])

    def members(self, organization: int) -> dict[int, str]:
        """E-mail addresses by user id. Someone who was removed is still listed, but no longer works in it."""
        found: dict[int, str] = {}
        page, path = 1, f"/api/organizations/{organization}/memberships"
        while True:
            listing = self.session.call("GET", path, page=page, page_size=PAGE)
            users = [member["user"] for member in listing["results"]]
            found |= {user["id"]: user["email"] for user in users if user["active_organization"] == organization}
            if not listing["next"]:
                return dict(sorted(found.items()))
            page += 1

    def cursor(self) -> float:
        """The `changed_since` for the read after this one. It reaches back, as a change commits after its stamp."""
        return self.session.now() - COMMIT_SECONDS

    def tasks(self, changed_since: float | None = None, after: int = 0) -> Iterator[list[TaskJson]]:
        filters = []
        if changed_since is not None:
            moment = datetime.fromtimestamp(changed_since, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            filters.append(task_filter("updated_at", "greater", "Datetime", moment))
        for page in self._pages(filters, after, **_WHOLE):
            yield [TaskJson.model_validate(task) for task in page]

    def unanswered_tasks(self) -> Iterator[list[TaskJson]]:
        for page in self._pages([task_filter("total_annotations", "equal", "Number", 0)], **_WHOLE):
            yield [TaskJson.model_validate(task) for task in page]

    def overlaps_other_than(self, usual: int) -> dict[int, int]:
        pages = self._pages([task_filter("overlap", "not_equal", "Number", usual)], include="id,overlap")
        return {task["id"]: task["overlap"] for page in pages for task in page}

    def tasks_by_id(self, ids: Sequence[int]) -> Iterator[TaskJson]:
        return map(TaskJson.model_validate, self._among(ids, [], **_WHOLE))

    def annotated_after(self, annotation: int, ids: Sequence[int]) -> Iterator[TaskJson]:
        """Those of the tasks that have an annotation with a higher id."""
        newer = task_filter("annotations_ids", "greater", "Number", annotation)
        return map(TaskJson.model_validate, self._among(ids, [newer], **_WHOLE))

    def postponed(self, ids: Sequence[int]) -> set[int]:
        """Those that somebody has put off. That only saves a draft, which fires no webhook and touches no task."""
        drafted = self._among(ids, [task_filter("draft_exists", "equal", "Boolean", True)], include="id")
        return {
            task["id"]
            for task in drafted
            if any(draft["was_postponed"] for draft in self.session.call("GET", f"/api/tasks/{task['id']}/drafts"))
        }

    def stamps_after(self, id: int) -> dict[int, Stamp]:
        """One page."""
        page = next(self._pages([], after=id, include=",".join(StampJson.model_fields)), [])
        return {task["id"]: StampJson.model_validate(task).stamp() for task in page}

    def data(self) -> dict[int, dict[str, Any]]:
        return {task["id"]: task["data"] for page in self._pages([], include="id,data") for task in page}

    def totals(self, after: int = 0, last: int | None = None) -> Totals:
        filters = [task_filter("id", "less_or_equal", "Number", last)] if last else []
        listing = self._list(filters, after, (), 1, include="id")
        return Totals(listing["total"], listing["total_annotations"], listing["total_predictions"])

    def set_overlap(self, task: int, overlap: int, is_labeled: bool) -> float:
        """Return the task's creation time, for `Task.was_deleted_before`."""
        # Label Studio derives neither from the other on a write. The parameters spare it a third of its work.
        fields = {"overlap": overlap, "is_labeled": is_labeled}
        reply = self.session.call("PATCH", f"/api/tasks/{task}/", fields, review=1, include="id,created_at")
        return datetime.fromisoformat(reply["created_at"]).timestamp()

    def add_marker(self, task: int, marker: Marker) -> int:
        prediction = {"project": self.id, "task": task, "result": [], "model_version": marker.version}
        return int(self.session.call("POST", "/api/predictions/", prediction)["id"])

    def remove_marker(self, marker: int) -> None:
        self.session.call("DELETE", f"/api/predictions/{marker}/")

    def read_prediction_pages(self) -> Iterator[list[TaskPredictions]]:
        """Yield all tasks with their predictions, one page at a time."""
        fields = ",".join(TaskPredictions.model_fields | ScoredPrediction.model_fields)
        for page in self._pages([], fields="all", include=fields):
            yield [TaskPredictions.model_validate(task) for task in page]

    def write_prediction(self, method: str, prediction_id: int, body: Any = None) -> bool:
        """Send a PATCH or a DELETE for one prediction. Return False if it no longer exists."""
        try:
            self.session.call(method, f"/api/predictions/{prediction_id}/", body)
        except StudioError as error:
            if error.status != 404:
                raise
            return False
        return True

    def remove_predictions(self, version: str) -> int:
        """Delete a model version in one request. It must have at most MAX_VERSION_DELETE_COUNT predictions."""
        reply = self.session.call("DELETE", f"/api/projects/{self.id}/model-versions/", {"model_version": version})
        return int(reply["deleted_predictions"])

    def remove_our_predictions(self) -> int:
        """Delete markers and scores in requests of bounded size, and return their count."""
        counts = {version: count for version, count in self._count_predictions().items() if is_our_version(version)}
        large_versions = {version for version, count in counts.items() if count > MAX_VERSION_DELETE_COUNT}
        # Markers are in small versions. They go first, because tabs serve tasks until then.
        deleted_count = sum(self.remove_predictions(version) for version in counts if version not in large_versions)
        if large_versions:
            deleted_count += sum(self._delete_from_page(page, large_versions) for page in self.read_prediction_pages())
        # This deletes what remains on tasks that changed between the read and the deletion.
        return deleted_count + sum(map(self.remove_predictions, large_versions))

    def prediction_versions(self) -> list[str]:
        return list(self._count_predictions())

    def _count_predictions(self) -> dict[str, int]:
        """Return the number of predictions by model version."""
        return dict(self.session.call("GET", f"/api/projects/{self.id}/model-versions/"))

    def _delete_from_page(self, page: Iterable[TaskPredictions], versions: Collection[str]) -> int:
        """Delete the predictions of `versions`: in bulk from tasks that have no others, and otherwise one by one."""
        deleted_count, task_ids_by_count = 0, dict[int, list[int]]()
        for task in page:
            prediction_ids = [prediction.id for prediction in task.predictions if prediction.model_version in versions]
            if 0 < len(prediction_ids) == len(task.predictions) == task.total_predictions:
                task_ids_by_count.setdefault(task.total_predictions, []).append(task.id)
            else:
                deleted_count += sum(self.write_prediction("DELETE", id) for id in prediction_ids)
        for prediction_count, task_ids in task_ids_by_count.items():
            # The filter excludes a task that has gained a prediction since the page was read.
            query = _build_query([task_filter("total_predictions", "equal", "Number", prediction_count)], task_ids)
            reply = self.session.call("POST", "/api/dm/actions/", query, id="delete_tasks_predictions", project=self.id)
            deleted_count += reply["processed_items"]
        return deleted_count

    def _among(self, ids: Sequence[int], filters: list[dict[str, Any]], **params: Any) -> Iterator[dict[str, Any]]:
        for start in range(0, len(ids), IDS_IN_A_URL):
            for page in self._pages(filters, among=ids[start : start + IDS_IN_A_URL], **params):
                yield from page

    def _pages(
        self, filters: list[dict[str, Any]], after: int = 0, among: Sequence[int] = (), **params: str
    ) -> Iterator[list[dict[str, Any]]]:
        """Pages in id order. Each starts after the last id, as page numbers shift when tasks come and go."""
        while True:
            listing = self._list(filters, after, among, PAGE, **params)
            if page := listing["tasks"]:
                yield page
            if not page or len(page) >= listing["total"]:
                return
            after = page[-1]["id"]

    def _list(self, filters: list[dict[str, Any]], after: int, among: Sequence[int], size: int, **params: str) -> Any:
        items = [*filters, task_filter("id", "greater", "Number", after)] if after else filters
        packed = json.dumps(_build_query(items, among), separators=(",", ":"))
        # Without `review`, listing tasks can make Label Studio fetch and store another model's predictions.
        params |= {"review": "1", "resolve_uri": "false", "query": packed}
        return self.session.call("GET", "/api/tasks/", project=self.id, page_size=size, **params)
