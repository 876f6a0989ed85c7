"""What each control tells the lead. It is derived from the state after the change, never from the request."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from backend.cli.report import amount, counted
from backend.control_state import MONEY_DECIMALS, ControlState
from backend.label_studio.questions import Label
from backend.store.settings import Settings
from backend.wording import listed

# The dashboard carries a message in its cookie, which holds 4 KB.
MAX_NAME_LENGTH = 80
MAX_PROBLEM_LENGTH = 300

_STATUS_SENTENCES = {
    "open": "It is open.",
    "gold": "It is gold.",
    "agreed": "It is agreed: its answers reach the target.",
    "certain": "It is certain: its answers reach the target.",
    "review": "It is in review.",
    "model": "It is model-labelled: the budget or the caps allow no answer.",
    "kept": "It was finished before `connect`, and stays closed.",
}


@dataclass
class Report:
    message: str
    warnings: list[str] = field(default_factory=list)  # where the result differs from what the lead would expect


def describe_settings(state: ControlState, before: Settings) -> Report:
    message = "Nothing was changed." if state.settings == before else "Saved."
    return Report(message, list(_generate_settings_warnings(state)))


def describe_pause(state: ControlState, before: Settings, user_id: int) -> Report:
    """For both pause and resume."""
    email, was_paused = state.team.name(user_id), user_id in before.decisions.paused
    if user_id in state.decisions.paused:
        message = f"{email} was already paused." if was_paused else f"{email} is paused."
        return Report(message, list(_generate_pause_warnings(state, user_id)))
    message = f"{email} is resumed." if was_paused else f"{email} was not paused."
    if not (user := state.get_user_summary(user_id)):
        return Report(message)
    if user.state == "stopped" and not state.find_blocker(user_id):
        cause = "They are stopped, as their answers look like guesses"
        return Report(message, [f"{cause}: they get only an occasional test task until those improve."])
    if user.waiting:
        return Report(f"{message} Their queue has {counted(user.waiting, 'task')}.")
    cause = state.find_blocker(user_id) or state.find_reservation(user_id) or "No task needs their answer now."
    return Report(message, [f"They get no work. {cause}"])


def describe_pin(state: ControlState, before: Settings, task_id: int) -> Report:
    """For both pin and unpin."""
    previous_id, user_id = before.decisions.pins.get(task_id), state.decisions.pins.get(task_id)
    if user_id is None:
        message = f"Task {task_id} {'was not' if previous_id is None else 'is no longer'} pinned."
        if previous_id is not None and state.has_answered(task_id, previous_id):
            message += f" {state.team.name(previous_id)} has already answered or skipped it."
        return Report(_join_sentences(message, _describe_status(state, task_id), _describe_queues(state, task_id)))
    report = Report(
        f"Task {task_id} {'was already' if previous_id == user_id else 'is'} pinned to {state.team.name(user_id)}."
    )
    if state.has_answered(task_id, user_id):
        report.message += " They have answered or skipped it."
    elif warning := describe_unqueued_pin(state, task_id):
        report.warnings.append(warning)
    elif state.summary:
        report.message += " It is in their queue."
    else:
        report.message += " It will be queued if the budget and their cap allow."
    if not _list_unsettled_questions(state, task_id):
        report.warnings.append("You settled this task, so their answer will not change its label.")
    return report


def describe_unqueued_pin(state: ControlState, task_id: int) -> str | None:
    """For an unanswered pin. Return None if it is queued, or if only the router's next plan can tell."""
    user_id = state.decisions.pins[task_id]
    if state.summary and task_id in state.queues.get(user_id, []):
        return None
    cause = state.explain_unqueued_pin(user_id) if state.summary else state.find_blocker(user_id)
    return cause and f"It is not in their queue. {cause}"


def describe_settlement(state: ControlState, before: Settings, task_id: int) -> Report:
    """For both settle and undo."""
    if not (labels := state.get_settled_labels(task_id)):
        return _describe_undo(state, before, task_id)
    if len(state.settings.form.questions) == 1:
        text = listed([_format_label(label) for label in labels.values()])
    else:
        text = listed([f"{name[:MAX_NAME_LENGTH]}: {_format_label(label)}" for name, label in labels.items()], "; ")
    queues = _describe_queues(state, task_id)
    if unsettled := _list_unsettled_questions(state, task_id):
        remainder = f"Not settled: {listed([name[:MAX_NAME_LENGTH] for name in unsettled])}."
        message = f"Task {task_id} is partly settled, as {text}."
        report = Report(message, [_join_sentences(remainder, _describe_status(state, task_id, "The task"), queues)])
    else:
        report = Report(f"Task {task_id} is settled as {text}.", [queues] if queues else [])
    user_id = before.decisions.pins.get(task_id)
    if user_id is not None and task_id not in state.decisions.pins and not state.has_answered(task_id, user_id):
        report.message += f" Its pin to {state.team.name(user_id)} is removed."
    return report


def describe_router(state: ControlState, is_running: bool, changed: bool) -> list[str]:
    """Return a warning if the router has not applied the settings, or may be unable to write to Label Studio."""
    if state.summary:
        problem = state.store.problems().get("router")
        return [f"Label Studio may not show this yet. {problem[:MAX_PROBLEM_LENGTH]}"] if problem else []
    cause = "has not responded yet" if is_running else "is not running"
    if changed:
        return [f"That is stored, and takes effect when the router next runs. It {cause}: run `surelabel doctor`."]
    return [f"The router {cause}, so the queues may be out of date. Run `surelabel doctor`."]


def _describe_undo(state: ControlState, before: Settings, task_id: int) -> Report:
    was_settled, status = task_id in before.decisions.settled, state.get_task_status(task_id)
    message = f"Your label is removed from task {task_id}." if was_settled else f"You had not settled task {task_id}."
    if status == "gold":
        cause = "It stays gold: a reviewer gave its label, or it was imported as ground truth."
        return Report(message, [f"{cause} To change the label, settle it."])
    sentences = _join_sentences(_STATUS_SENTENCES.get(status or ""), _describe_queues(state, task_id))
    if status in (None, "open"):
        return Report(_join_sentences(message, sentences))
    hint = "Raise them to reopen it." if status == "model" else "Pin it to get another answer."
    return Report(message, [_join_sentences("It is not reopened.", sentences, hint)])


def _generate_settings_warnings(state: ControlState) -> Iterator[str]:
    budget, summary = state.settings.options.budget, state.last_summary
    if summary and budget is not None and round(summary.money.spent - budget, MONEY_DECIMALS) > 0:
        overspent = f"The budget of {amount(budget)} is below the {amount(summary.money.spent)} already spent"
        yield f"{overspent}, so it buys no more answers." if state.summary else f"{overspent} at the last report."
    elif state.summary and state.summary.money.exhausted and state.team.annotators:
        yield "What is left of the budget buys no annotator's answer."
    if not state.summary:
        return
    if capped := [user.email for user in state.summary.people if user.state == "capped"]:
        yield f"At their cap, and getting no work: {listed(capped)}."
    task_ids = [
        task_id
        for task_id, user_id in sorted(state.decisions.pins.items())
        if task_id not in state.queues.get(user_id, []) and state.is_pin_pending(task_id)
    ]
    if task_ids:
        yield f"Pinned, but not queued: {_format_tasks(task_ids)}."


def _generate_pause_warnings(state: ControlState, user_id: int) -> Iterator[str]:
    task_ids = [
        task_id
        for task_id, pinned_id in sorted(state.decisions.pins.items())
        if pinned_id == user_id and state.is_pin_pending(task_id)
    ]
    if task_ids:
        yield f"Until they resume, others may get what is pinned to them: {_format_tasks(task_ids)}."
    for user_ids, warning in (
        (state.team.annotators, "Every annotator is paused, so the job is on hold."),
        (state.team.reviewers, "Every reviewer is paused, so spot checks and reviews are on hold."),
    ):
        if user_id in user_ids and set(user_ids) <= set(state.decisions.paused):
            yield warning


def _describe_status(state: ControlState, task_id: int, subject: str = "It") -> str | None:
    sentence = _STATUS_SENTENCES.get(state.get_task_status(task_id) or "")
    return sentence and subject + sentence.removeprefix("It")


def _describe_queues(state: ControlState, task_id: int) -> str | None:
    emails = [state.team.name(user_id) for user_id, queue in state.queues.items() if task_id in queue]
    return f"It is queued for {listed(emails)}." if emails and state.summary else None


def _list_unsettled_questions(state: ControlState, task_id: int) -> list[str]:
    return [name for name in state.settings.form.names if name not in state.get_settled_labels(task_id)]


def _format_label(label: Label) -> str:
    return ", ".join(label)[:MAX_NAME_LENGTH] or "nothing ticked"


def _format_tasks(task_ids: list[int]) -> str:
    return f"{'task' if len(task_ids) == 1 else 'tasks'} {listed(task_ids)}"


def _join_sentences(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))
