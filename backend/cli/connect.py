"""`surelabel connect` and `surelabel disconnect`."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from backend.cli import rule_flags as rules
from backend.cli.arguments import Annotators, Project, Reviewers, split_commas
from backend.cli.report import show
from backend.errors import SurelabelError
lazy from backend.cli.connect_text import plan_lines
lazy from backend.cli.progress import progress
lazy from backend.cli.status_text import link_lines, loading_lines, unreviewable_lines
lazy from backend.connection.connect import apply_plan, follow_loading, wait_for_queues
lazy from backend.connection.disconnect import leave, stop_routing
lazy from backend.connection.lost import lost_projects
lazy from backend.connection.plan import make_plan
lazy from backend.environment import read_environment
lazy from backend.features.pretrained import checked_model
lazy from backend.label_studio.compatibility import release_warning, require_release, require_tabs
lazy from backend.label_studio.project import StudioProject
lazy from backend.label_studio.session import StudioError, open_session
lazy from backend.serving.private_redis import redis_for_command
lazy from backend.serving.supervisor import is_serving
lazy from backend.store.lease import router_paused
lazy from backend.store.project import ProjectStore
lazy from backend.store.registry import find_project

_LISTS = ("annotators", "reviewers", "label", "confidence", "confidence_order", "features")


def _flag(help: str, metavar: str | None = None) -> object:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def connect(
    context: typer.Context,
    project: Project,
    target: rules.Target = None,
    max_answers: rules.MaxAnswers = None,
    annotators: Annotators = None,
    reviewers: Reviewers = None,
    label: Annotated[str | None, _flag("The controls that hold the labels.", "A,B")] = None,
    confidence: Annotated[str | None, _flag("The controls that hold the confidence, or 'none'.", "A,B")] = None,
    confidence_order: Annotated[str | None, _flag("The confidence choices, lowest first.", "A,B")] = None,
    features: Annotated[str | None, _flag("Fields of the task data, as name or name:kind, or 'none'.", "A,B")] = None,
    text_model: Annotated[str | None, _flag("A pretrained model's name or folder, or 'none'.", "NAME")] = None,
    image_model: Annotated[str | None, _flag("The same for images.", "NAME")] = None,
    trust_ground_truth: Annotated[bool | None, _flag("Take annotations flagged as ground truth as gold.")] = None,
    recheck: Annotated[bool, typer.Option("--recheck", help="Reopen finished tasks that are in doubt.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Consent to a confidence control and to no pre-labels.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")] = False,
    seed: Annotated[
        int | None,
        typer.Option(metavar="S", min=0, max=2**31 - 1, help="For a repeatable trial. Default: random and secret."),
    ] = None,
    budget: rules.Budget = None,
    price: rules.Price = None,
    prices: rules.Prices = None,
    price_by_accuracy: rules.PriceByAccuracy = None,
    cap: rules.Cap = None,
    strategy: rules.Strategy = None,
    selection: rules.Selection = None,
    qualification: rules.Qualification = None,
    round_budget: rules.RoundBudget = None,
    solver: rules.Solver = None,
) -> None:
    """Set a project up, and print each person's link. Run it again to change a setting."""
    lists = {name: split_commas(context.params[name]) for name in _LISTS if context.params[name] is not None}
    changes = rules.rule_changes(context.params) | lists
    if text_model is not None:
        changes["text_model"] = checked_model(text_model, "text")
    if image_model is not None:
        changes["image_model"] = checked_model(image_model, "image")
    if trust_ground_truth is not None:
        changes["trust_ground_truth"] = trust_ground_truth
    if confidence is not None:
        changes.setdefault("confidence_order", None)  # an earlier order was another control's
    environment = read_environment()
    studio = StudioProject(open_session(environment), project)
    found = studio.read()
    if warning := release_warning(require_release(studio)):
        show([warning, ""])
    if not dry_run and not is_serving(environment):
        raise SurelabelError(f"Surelabel is not running at {environment.local_url}. Start `surelabel serve` first.")
    with redis_for_command(environment) as redis:
        store = ProjectStore(redis, found.uid)
        previous = store.settings()
        with progress("Reading tasks") as on_progress:
            plan = make_plan(environment, studio, found, changes, store, on_progress, seed)
        show(plan_lines(plan, recheck, connected=bool(previous and previous.connected)))
        if dry_run:
            print("\nThis was a dry run: nothing was changed.")
            return
        if plan.pre_labels and not _consents(yes, "Stop showing those pre-labels?"):
            raise SurelabelError(f"Nothing was changed. To turn off pre-labels from {plan.pre_labels}, add --yes.")
        settings = plan.settings
        if plan.lacks_confidence:
            if _consents(yes, "Add a five-star confidence rating to the labeling config?"):
                settings = plan.with_confidence()
            else:
                print("Going on without confidence. To add a rating to the config, connect again with --yes.")
        print()
        for change in apply_plan(environment, studio, store, plan, settings, recheck):
            print(change, flush=True)
        summary = wait_for_queues(store)
        require_tabs(studio, settings.form, store.tabs(), store.holds())
        for line in unreviewable_lines(summary):
            print(line)
        print("Each person has a tab, filled by empty marker predictions. Send them their link:\n")
        show(link_lines(summary, environment.public_studio_url, project))
        print(f"\nTo follow the work: surelabel dashboard {project}")
        show(loading_lines(summary))
        if summary.tasks_to_load and sys.stdout.isatty():
            with suppress(KeyboardInterrupt), progress("Loading; Ctrl-C only stops this bar") as on_progress:
                follow_loading(store, on_progress)


def disconnect(project: Project) -> None:
    """Restore a project's settings, and remove Surelabel's tabs and markers. Every annotation stays."""
    environment = read_environment()
    studio = StudioProject(open_session(environment), project)
    with redis_for_command(environment) as redis, progress("Restoring overlap") as on_progress:
        try:
            found = studio.read()
        except StudioError as error:
            if error.status != 404:
                raise
            lost = [one.store for one in lost_projects(environment, redis) if one.store.project == project]
            store = lost[-1] if lost else find_project(redis, project, environment.studio_url)
            with router_paused(store):
                stop_routing(environment, store)
            print(f"Project {project} is gone from Label Studio. Surelabel has stopped looking for it.")
            return
        for change in leave(environment, studio, found, ProjectStore(redis, found.uid), on_progress):
            print(change, flush=True)


def _consents(yes: bool, question: str) -> bool:
    return yes or (sys.stdin.isatty() and typer.confirm(question))
