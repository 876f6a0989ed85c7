"""What connecting a project would do. Nothing here changes anything."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from backend.connection.lost import Lost, find_lost
from backend.connection.qualification import choose_qualifying
from backend.connection.roles import choose_roles
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.features.choice import Choice, choose_fields
from backend.features.describing import try_media
from backend.label_studio.labeling_config import parse_form, with_confidence_control
from backend.label_studio.media import open_media
from backend.label_studio.project import StudioProject, Totals, first_tasks
from backend.label_studio.records import Project, Task, TaskJson, is_our_version
from backend.label_studio.registration import Backend, backends
from backend.routing.intake import finished_earlier
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from backend.store.settings import Options, Settings

READ_WHOLE = 2000  # of more tasks, half as many are read from the start, and as many unanswered ones

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Plan:
    project: Project
    settings: Settings
    members: dict[int, str]
    totals: Totals
    tasks: dict[int, Task]  # of a large project, only some
    cursor: float | None  # None if that is so
    seen_earlier: dict[int, int]  # see finished_earlier
    finished: dict[int, int]  # those of `tasks` that were finished without Surelabel, with digests of their answers
    features: Choice
    media_problem: str | None
    backend: Backend | None  # ours, if it is there already
    pre_labels: str | None  # where they come from, if annotators are shown another model's answers
    lost: Lost | None
    previous: Settings | None

    @property
    def lacks_confidence(self) -> bool:
        return self.settings.options.confidence is None and not any(q.confidence for q in self.settings.form.questions)

    def with_confidence(self) -> Settings:
        """The settings after adding a confidence control to a config that has none."""
        config = with_confidence_control(self.project.label_config, self.settings.form)
        form = parse_form(config, self.settings.form.names)
        return self.settings.model_copy(update={"label_config": config, "form": form})


def make_plan(
    environment: Environment,
    studio: StudioProject,
    project: Project,
    changes: Mapping[str, Any],
    store: ProjectStore,
    on_progress: Progress,
    requested_seed: int | None = None,
) -> Plan:
    """changes: to the options, as `Rules.changed` takes them."""
    members, previous = studio.members(project.organization), store.settings()
    if previous and previous.connected and previous.studio_url != environment.studio_url and Lease(store).taken:
        raise SurelabelError(
            f"This project, or a copy of it, is being routed at {previous.studio_url}. Set LABEL_STUDIO_URL to that;"
            " or, if Label Studio has moved, stop that `surelabel serve`. A copy needs a Redis of its own."
        )
    seed = _choose_seed(previous, requested_seed)
    if lost := find_lost(environment, store):
        lost.require_money(changes)
    options = (previous.options if previous else Options()).changed(changes, members.values())
    form = parse_form(project.label_config, options.label, options.confidence, options.confidence_order)
    if previous and (previous.options.annotators, previous.options.reviewers) == (
        options.annotators,
        options.reviewers,
    ):
        annotators, reviewers = previous.annotators, previous.reviewers
    else:
        annotators, reviewers = choose_roles(options, members, studio.token_owner())

    cursor, totals = studio.cursor(), studio.totals()
    # What a lost project has spent is known only once every answer is read.
    complete = totals.tasks <= READ_WHOLE or lost is not None
    sample = _read_all(studio, totals.tasks, on_progress) if complete else _sample(studio)
    stored = store.find_known_tasks([task.id for task in sample])
    tasks, rows = {task.id: task.read(form, stored.get(task.id)) for task in sample}, [task.data for task in sample]
    connected = previous if previous and previous.connected else None
    latest = max([studio.session.now(), *(a.updated_at for task in tasks.values() for a in task.annotations)])
    began = lost.note.connected_at if lost else latest

    features = choose_fields(form.shown, rows, options.features, options.text_model, options.image_model)
    settings = Settings(
        project=project.id,
        title=project.title or "",
        studio_url=environment.studio_url,
        options=options,
        label_config=project.label_config,
        form=form,
        features=list(features.fields),
        annotators=annotators,
        reviewers=reviewers,
        seed=seed,
        webhooks=False,
        qualifying=choose_qualifying(options, tasks, previous.qualifying if previous else [], bool(reviewers), seed),
        connected_at=connected.connected_at if connected else began,
    )
    settings.people(members)  # refuses too large a team
    found = backends(studio)
    ours = next((backend for backend in found if backend.is_ours(environment.backend_url)), None)
    sources = [f'the model "{backend.title or backend.url}"' for backend in found if backend != ours]
    if pre_labeled := sum(task.pre_labeled for task in sample):
        sources.append(f"predictions on {'at least ' * (not complete)}{pre_labeled} tasks")
    elif not complete and not all(map(is_our_version, studio.prediction_versions())):
        sources.append("stored predictions")
    shown = project.show_collab_predictions or project.evaluate_predictions_automatically
    _, failures = try_media(settings.features, rows, open_media(environment, studio.session, project.id).read)
    media_problem = failures[0] if failures else None
    pre_labels = " and ".join(sources) if sources and shown else None
    earlier = {} if connected else _seen_by_an_earlier_connection(store)
    return Plan(
        project=project,
        settings=settings,
        members=members,
        totals=totals,
        tasks=tasks,
        cursor=cursor if complete else None,
        seen_earlier=earlier,
        finished=finished_earlier(tasks.values(), began, earlier),
        features=features,
        media_problem=media_problem,
        backend=ours,
        pre_labels=pre_labels,
        lost=lost,
        previous=previous,
    )


def _choose_seed(previous: Settings | None, requested_seed: int | None) -> int:
    if previous is None:
        return secrets.randbits(31) if requested_seed is None else requested_seed  # spot checks must be unpredictable
    if requested_seed not in (None, previous.seed):
        raise SurelabelError("--seed cannot change, as the spot checks were drawn with the first one. Leave it out.")
    return previous.seed


def _read_all(studio: StudioProject, total: int, on_progress: Progress) -> list[TaskJson]:
    found: list[TaskJson] = []
    for page in studio.tasks():
        found += page
        on_progress(len(found), total)
    return found


def _sample(studio: StudioProject) -> list[TaskJson]:
    """Enough to start on: the router reads the rest while people work."""
    kinds = studio.tasks(), studio.unanswered_tasks()
    return list({task.id: task for pages in kinds for task in first_tasks(pages, READ_WHOLE // 2)}.values())


def _seen_by_an_earlier_connection(store: ProjectStore) -> dict[int, int]:
    kept = store.kept()
    return {id: task.answers_digest() for id, task in store.tasks()[0].items() if task.annotations and id not in kept}
