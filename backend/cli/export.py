"""`surelabel export`."""

from typing import Annotated

import typer

from backend.cli.arguments import Project
from backend.cli.file_flags import Format, Out
from backend.cli.progress import progress
from backend.cli.report import counted, say, verdict_lines
from backend.errors import SurelabelError
lazy from backend.connection.current import current_state
lazy from backend.environment import read_environment
lazy from backend.files.labels import as_prediction, choose_format, write_labels
lazy from backend.files.live import results_of
lazy from backend.files.results import Results
lazy from backend.label_studio.predictions import replace_labels
lazy from backend.label_studio.project import StudioProject
lazy from backend.label_studio.records import LABEL_VERSION
lazy from backend.label_studio.session import StudioError, open_session
lazy from backend.serving.private_redis import redis_for_command
lazy from backend.store.registry import find_project

OUT_OF_DATE = "Exporting the answers that were stored before that."
RESUME_HINT = "Each task has its old or its new prediction. Run the command again to write the remainder."


def export(
    project: Project,
    out: Out = None,
    format: Format = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Write the finished labels into the project, as predictions.")
    ] = False,
) -> None:
    """Write one label a task, with its certainty, class probabilities and votes."""
    environment, chosen = read_environment(), choose_format(format, out)
    with redis_for_command(environment) as redis, progress("Reading the project"):
        store = find_project(redis, project, environment.studio_url)
        if (settings := store.settings()) is None:
            raise SurelabelError(f"Project {project} is not connected. Run `surelabel connect {project}`.")
        studio = StudioProject(open_session(environment), project)
        try:
            standing = current_state(store, settings, studio)
        except StudioError as error:
            if predictions or chosen.holds_data:
                raise
            say(str(error), OUT_OF_DATE)
            standing = current_state(store, settings, None)
        results = results_of(standing, studio.data() if chosen.holds_data else None)
    if out or format or not predictions:
        write_labels(out, results, chosen)
    say(*verdict_lines(standing.plan, settings.form.names))
    if predictions:
        _write_predictions(studio, results)


def _write_predictions(studio: StudioProject, results: Results) -> None:
    with progress("Writing predictions") as on_progress:
        # Quick view fills the editor from any prediction on a task that has no annotation.
        expected = {int(task.task): as_prediction(task) for task in results if task.finished and task.answers}
        try:
            stored_count = replace_labels(studio, expected, on_progress)
        except StudioError as error:
            raise StudioError(f"{error}\n{RESUME_HINT}", error.status) from None
    if stored_count < len(expected):
        raise SurelabelError(
            f"Label Studio stored only {stored_count:,} of {counted(len(expected), 'prediction')}. Either tasks "
            "changed meanwhile or it rejected the results, which it logs. Run the command again."
        )
    say(
        f'The project has {counted(stored_count, "prediction")} under "{LABEL_VERSION}", '
        "one on each finished task with an answer."
    )
