"""Leave a project as it was found, with every annotation."""

from collections.abc import Iterator

import numpy as np

from backend.connection.current import current_state
from backend.connection.lost import remove_note
from backend.connection.originals import Originals, originals_path, read_originals
from backend.connection.plan import Progress
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.label_studio.form import Form
from backend.label_studio.project import StudioProject
from backend.label_studio.records import Project, Task
from backend.label_studio.registration import backends, remove_backend, save_backend
from backend.label_studio.session import StudioError
from backend.label_studio.tabs import remove_tabs
from backend.routing.classification import Kind
from backend.serving.backup_files import get_disconnection_marker
from backend.store.lease import router_paused
from backend.store.project import ProjectStore
from backend.wording import listed
from strategies.job import Status

# Counting annotations needs no labels, and leaving must work whatever the config has become.
NO_QUESTION = Form(questions=(), shown=())


def leave(
    environment: Environment, studio: StudioProject, project: Project, store: ProjectStore, on_progress: Progress
) -> Iterator[str]:
    """Yields a line for each change. The file of originals goes last, so a run that was cut short can be repeated."""
    path = originals_path(environment, project.uid)
    originals, settings = read_originals(path), store.settings()
    if originals is None and not (settings and settings.connected):
        raise SurelabelError(f"Project {project.id} is not connected.")
    with router_paused(store):
        stop_routing(environment, store)
        finished = None
        if settings:
            standing = current_state(store, settings, studio)
            standing.ledger.finish_loading(store)
            settled = np.isin(standing.plan.status, (Status.AGREED, Status.CERTAIN, Status.GOLD))
            finished = set(standing.tasks[settled | standing.kept].tolist())
            answered = standing.ledger.of_kind(Kind.GOLD, Kind.DECLINED)[["task", "person"]].tolist()
            for pair in standing.ledger.asked - set(answered):
                store.save_asked(*pair, False)
        tabs = remove_tabs(studio, studio.members(project.organization), store.tabs())
        yield f"Removed {tabs} tabs and {studio.remove_our_predictions()} markers and scores."
        store.save_tabs({})
        yield from _restore_backend(environment, studio, originals)
        yield _restore_overlap(studio, project, originals.overlaps if originals else {}, finished, on_progress)
        if originals:
            yield from _restore_settings(studio, project, originals)
            path.unlink()
        else:
            yield f"{path} is missing, so the project's own settings stay as they are."


def stop_routing(environment: Environment, store: ProjectStore) -> None:
    """The answers stay, for `export`. The router must be paused."""
    if settings := store.settings():
        store.save_settings(settings.model_copy(update={"connected": False}))
    remove_note(environment, store.uid)
    get_disconnection_marker(environment, store.uid).touch()
    store.save_holds({})
    store.save_summary(None)
    store.save_problem("router", None)


def _restore_backend(environment: Environment, studio: StudioProject, originals: Originals | None) -> Iterator[str]:
    for backend in backends(studio):
        if originals and originals.backend and originals.backend.id == backend.id:
            try:
                save_backend(studio, backend.id, originals.backend.url, originals.backend.title, environment.secret())
            except StudioError:  # Label Studio saves a backend only while it can reach it
                yield f'The backend that you added stays, under the name "{backend.title}".'
            else:
                yield "The backend that you added stays."
        elif backend.is_ours(environment.backend_url):
            remove_backend(studio, backend)
            yield "Removed the ML backend and its webhook."


def _restore_overlap(
    studio: StudioProject, project: Project, overlaps: dict[int, int], finished: set[int] | None, on_progress: Progress
) -> str:
    """Without `finished`, as when Redis was lost, Label Studio's word on what is finished stands."""
    writes, early, recreated = list[tuple[Task, int, bool]](), 0, []
    for task in (task.read(NO_QUESTION) for page in studio.tasks() for task in page):
        original = overlaps.get(task.id, project.maximum_annotations)
        count = task.people_counted(project.skips_count)
        done = task.is_labeled if finished is None else task.id in finished
        overlap = min(count, original) if done and count else original
        early += overlap < original
        if (overlap, count >= overlap) != (task.overlap, task.is_labeled):
            writes.append((task, overlap, count >= overlap))
    for written, (task, overlap, is_labeled) in enumerate(writes, 1):
        if task.was_deleted_before(studio.set_overlap(task.id, overlap, is_labeled)):
            recreated.append(task.id)
        on_progress(written, len(writes))
    stay = f" {early} tasks that finished with fewer answers stay closed." if early else ""
    warning = f" Label Studio stored deleted tasks again; delete them: {listed(recreated)}." if recreated else ""
    return f"Set the overlap of {len(writes)} tasks back.{stay}{warning}"


def _restore_settings(studio: StudioProject, project: Project, originals: Originals) -> Iterator[str]:
    original = originals.project
    studio.update(**original.model_dump(include={"show_collab_predictions", "evaluate_predictions_automatically"}))
    try:
        studio.update(model_version=original.model_version or "")
    except StudioError as error:
        if error.status != 400:
            raise
        yield f'The model "{original.model_version}" is gone, so none is selected for pre-labels.'
    yield "Restored the prediction settings."
    if originals.config_edit and project.label_config != originals.config_edit[0]:
        if project.label_config != originals.config_edit[1]:
            yield "The labeling config has been edited since, so it stays as it is."
            return
        try:
            studio.update(label_config=originals.config_edit[0])
        except StudioError as error:
            if error.status != 400:
                raise
            yield "The confidence rating stays in the labeling config, as annotations use it."
        else:
            yield "Restored the labeling config."
