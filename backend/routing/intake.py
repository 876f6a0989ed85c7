"""Tasks that were finished before Surelabel came stay closed."""

from collections.abc import Iterable, Mapping

from backend.label_studio.records import Task


def finished_earlier(tasks: Iterable[Task], connected_at: float, ours: Mapping[int, int]) -> dict[int, int]:
    """Of tasks that are read for the first time, those to keep closed, each with a digest of its answers.

    ours: the digests from an earlier connection. What Surelabel closed itself is still its business.
    """
    return {
        task.id: digest
        for task in tasks
        if task.is_labeled and task.annotations and all(a.updated_at <= connected_at for a in task.annotations)
        if (digest := task.answers_digest()) != ours.get(task.id)
    }
