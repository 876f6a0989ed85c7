"""A project's state right now, for commands that must not be a poll behind."""

from backend.label_studio.project import StudioProject
from backend.routing.census import catch_up
from backend.routing.intake import finished_earlier
from backend.routing.ledger import Ledger
from backend.routing.mirror import Mirror
from backend.routing.standing import Standing, standing_of
from backend.store.arrays import load_features
from backend.store.project import ProjectStore
from backend.store.settings import Settings


def current_state(store: ProjectStore, settings: Settings, studio: StudioProject | None) -> Standing:
    """What is stored, and on top of it what `studio` has seen since. Writes nothing."""
    intake, (tasks, cursor) = store.intake(), store.tasks()
    stored = set(tasks)
    if studio:
        studio.read(store.uid)
        mirror = Mirror(studio, settings.form, tasks, cursor)
        mirror.earlier_tasks = store.get_earlier_tasks()
        catch_up(mirror)
    ledger = Ledger.load(store, settings, tasks)
    if intake is not None:  # the router has yet to read these
        kept = finished_earlier((tasks[id] for id in tasks.keys() - stored), settings.connected_at, intake)
        ledger.keep(kept)
        ledger.update(tasks, kept)
    standing = standing_of(store, settings, ledger)
    # The worker may not have got to it yet.
    return standing if standing.fitted else standing.refitted(load_features(store, standing.tasks))
