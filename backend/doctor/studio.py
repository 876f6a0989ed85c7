"""The checks of what a project has in Label Studio."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from backend.doctor.findings import Finding, failed, failed_with, noted, passed, skipped
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.features.choice import choose_fields
from backend.features.describing import try_media
from backend.label_studio.compatibility import TESTED, release_warning, require_release, require_tabs
from backend.label_studio.form import Form
from backend.label_studio.labeling_config import follow_form, parse_form
from backend.label_studio.media import open_media
from backend.label_studio.project import StudioProject
from backend.label_studio.records import Project
from backend.label_studio.registration import backends, webhook_fault
from backend.label_studio.tabs import tabs_to_mend
from backend.store.project import ProjectStore
from backend.store.settings import Settings


@dataclass
class Patient:
    """The project being checked."""

    environment: Environment
    studio: StudioProject
    project: Project
    store: ProjectStore | None
    settings: Settings | None  # None if the project is not connected, or Redis cannot tell

    @cached_property
    def form(self) -> Form:
        if self.settings is None:
            return parse_form(self.project.label_config)
        options = self.settings.options
        return follow_form(self.project.label_config, self.settings.form, options.confidence, options.confidence_order)

    @property
    def again(self) -> str:
        return f"`surelabel connect {self.project.id}`"


def check_config(patient: Patient) -> Iterator[Finding]:
    try:
        form = patient.form
    except SurelabelError as error:
        finding = failed_with("Config", error)
        if patient.settings:
            yield finding._replace(fix=f"Undo the edit in Settings > Labeling Interface, or run {patient.again}.")
        else:  # flags that settle it may be stored in the Redis that is down
            yield finding if patient.store else skipped("Config", "Redis")
        return
    asked = (f'"{one.name}" {"with" if one.confidence else "without"} confidence' for one in form.questions)
    yield passed("Config", f"Asks {', '.join(asked)}.")
    yield from (noted("Config", warning) for warning in form.warnings)
    project = patient.project
    if patient.settings and (project.show_collab_predictions or project.evaluate_predictions_automatically):
        text = "Prelabeling has been turned on, so annotators may be shown a model's answer."
        yield failed("Config", text, f"Run {patient.again} to turn it off.")


def check_release(patient: Patient) -> Iterator[Finding]:
    if (release := require_release(patient.studio)) == TESTED:
        yield passed("Release", f"Label Studio {release}.")
    else:
        yield noted("Release", release_warning(release) or f"Label Studio {release}. Surelabel is tested on {TESTED}.")


def check_tabs(patient: Patient) -> Iterator[Finding]:
    if not (patient.settings and patient.store):
        yield skipped("Tabs", "a connected project")
        return
    members = patient.studio.members(patient.project.organization)
    if not patient.settings.team(members).annotators:
        yield failed("Tabs", "Nobody annotates.", f"Invite people, or run {patient.again} with --annotators.")
    elif broken := tabs_to_mend(patient.studio, patient.settings.people(members), patient.store.tabs()):
        links = f"`surelabel status {patient.project.id} --links`"
        fix = f"A running router mends them within 10 s. A deleted tab gets a new link, which {links} prints."
        yield failed("Tabs", f"Missing or changed: {', '.join(broken)}.", fix)
    else:
        require_tabs(patient.studio, patient.settings.form, patient.store.tabs(), patient.store.holds())
        yield passed("Tabs", "Everyone has theirs.")


def check_backend(patient: Patient) -> Iterator[Finding]:
    """The way from Label Studio to Surelabel, and the webhook. Label Studio calls each backend as it lists them."""
    settings, environment, again = patient.settings, patient.environment, f"Run {patient.again}."
    if settings and not settings.webhooks:
        yield passed("Backend", "Not needed: Surelabel polls, so Label Studio never calls it.")
        yield passed("Webhook", "Not needed: polling gives the same results.")
        return
    backend = next((one for one in backends(patient.studio) if one.is_ours(environment.backend_url)), None)
    if backend is None:
        gone = failed("Backend", "Surelabel has been removed from Settings > Model.", again)
        yield gone if settings else skipped("Backend", "a connected project")
        yield skipped("Webhook", "the backend")
        return
    if backend.state == "CO":
        yield passed("Backend", f"Label Studio reaches Surelabel at {backend.url}.")
    elif backend.state == "ER":
        yield failed("Backend", f"{backend.url} refuses Label Studio's call, as after a change of the secret.", again)
    else:
        fix = f"If `serve` is running, set SURELABEL_URL to where Label Studio can reach it, and run {patient.again}."
        yield failed("Backend", f"Label Studio cannot reach Surelabel at {backend.url}.", fix)
    if not environment.secret_file.exists():
        fix = "Give this command the SURELABEL_DATA_DIR of `surelabel serve`."
        yield failed("Webhook", f"There is no secret at {environment.secret_file} to compare with.", fix)
    elif fault := webhook_fault(patient.studio, patient.project.uid, backend.url.rstrip("/"), environment.secret()):
        yield failed("Webhook", f"It {fault}.", again)
    elif patient.store and (summary := patient.store.summary()) and not summary.webhooks:
        yield noted("Webhook", "Set up, but the last answer came without one. Surelabel polls until the next arrives.")
    else:
        yield passed("Webhook", "On, for every event, with the secret.")


def check_media(patient: Patient) -> Iterator[Finding]:
    fields = patient.settings.features if patient.settings else []
    rows = [task.data for task in next(patient.studio.tasks(), [])]
    try:
        wanted = patient.settings.options.features if patient.settings else None
        fields = fields or list(choose_fields(patient.form.shown, rows, wanted).fields)
    except SurelabelError:
        yield skipped("Media", "the config and the features")
        return
    media = open_media(patient.environment, patient.studio.session, patient.project.id)
    tried, failures = try_media(fields, rows, media.read)
    # The worker has tried every file, and with the environment of `serve`.
    reported = patient.store.problems().get("media") if patient.store and patient.settings else None
    if problem := reported or next(iter(failures), None):
        yield failed_with("Media", problem)
    else:
        yield passed("Media", f"Read a sample of {tried}." if tried else "The features need none.")
