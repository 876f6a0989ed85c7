"""Review requests that a restored backup lacks, as they were made after it."""

from backend.label_studio.annotations import list_answers
from backend.label_studio.records import Task
from backend.store.project import ProjectStore, Recovery


def start_recovery(store: ProjectStore) -> None:
    """Call it on a project that was just restored. It lasts until the router has read Label Studio's changes."""
    settings = store.settings()
    if settings is None or not settings.connected or store.get_recovery():
        return
    recovery = Recovery(settings.reviewers, settings.connected_at, set())
    known_pairs = {pair for task in store.each_task() for pair in find_review_requests(task, recovery)}
    store.save_recovery(recovery._replace(unrequested=known_pairs - store.asked()))


def find_review_requests(task: Task, recovery: Recovery) -> set[tuple[int, int]]:
    """Return the (task, reviewer) pairs for which `task` has a reviewer's answer or marker."""
    versions = (answer.version for answer in list_answers(task.annotations))
    users = {
        version.author for version in versions if not version.imported and version.created_at > recovery.connected_at
    }
    users.update(marker.person for marker in task.markers.values())
    return {(task.id, reviewer) for reviewer in recovery.reviewers if reviewer in users} - recovery.unrequested
