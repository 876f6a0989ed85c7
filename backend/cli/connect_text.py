"""What `connect` prints."""

from collections.abc import Iterator, Mapping

from backend.cli.report import amount
from backend.store.settings import Settings
from backend.wording import listed
from strategies.defaults import PRICE, STRATEGIES
lazy from backend.connection.plan import Plan


def plan_lines(plan: Plan, recheck: bool, connected: bool) -> Iterator[str]:
    settings, form = plan.settings, plan.settings.form
    annotations = [a for task in plan.tasks.values() for a in task.annotations if a.readings]
    flagged = sum(annotation.ground_truth for annotation in annotations)
    rows = {
        "Not read": ", ".join(form.ignored),
        "Features": plan.features.describe(),
        "Left out": "; ".join(f"{name} {reason}" for name, reason in plan.features.left_out.items()),
    }
    yield f"Project {settings.project}: {settings.title}"
    for question in form.questions:
        yield _row("Label", f'"{question.name}": {"any of " * question.multiple}{listed(question.classes)}')
        yield _row("Confidence", question.confidence.describe() if question.confidence else "none")
    yield from (_row(name, text) for name, text in rows.items() if text)
    yield from rule_lines(settings, plan.members)
    yield _row("Tasks", f"{plan.totals.tasks:,}, with {plan.totals.annotations:,} annotations so far")
    yield ""
    yield from form.warnings
    if plan.lost:
        yield f"Redis had lost this project. {plan.lost.flags_line}"
        yield "Every answer since it was first connected counts as spent, at the prices above."
    if plan.cursor is None:
        yield f"The counts below are of the {len(plan.tasks):,} tasks read so far. The rest load while people work."
    if plan.media_problem:
        yield f"Some media could not be read, and Surelabel carries on without it: {plan.media_problem}"
    if flagged and settings.options.trust_ground_truth:
        yield f"{flagged} annotations are flagged as ground truth, and count as gold."
    elif flagged:
        yield f"{flagged} annotations are flagged as ground truth, as imports are by default. They count as votes;"
        yield "  --trust-ground-truth takes them as gold."
    if plan.finished and recheck:
        yield "Finished tasks that are in doubt reopen."
    elif plan.finished and not connected:
        yield f"{len(plan.finished)} finished tasks stay closed; --recheck reopens those in doubt."
    if plan.pre_labels:
        yield f"Annotators see pre-labels from {plan.pre_labels}. Those must be hidden, and none is deleted."
    if plan.lacks_confidence:
        yield "The labeling config asks for no confidence. With your consent, a five-star rating is added."
    if not connected:
        yield "Connecting turns off prelabeling, adds an ML backend with its webhook and a tab for each person,"
        yield "  and sets each task's overlap. `surelabel disconnect` undoes it."


def rule_lines(settings: Settings, members: Mapping[int, str]) -> Iterator[str]:
    rules, team = settings.options, settings.team(members)
    prices = [f"{name} {amount(price)}" for name, price in rules.prices.items()]
    if rules.price_by_accuracy is not None:
        prices.append(f"{'others ' * bool(prices)}{amount(rules.price_by_accuracy)} times their accuracy")
    elif prices or rules.price is not None or rules.budget is not None:
        prices.append(f"{'others ' * bool(prices)}{amount(PRICE if rules.price is None else rules.price)} an answer")
    caps = [f"{name} {cap:,}" for name, cap in rules.caps.items()]
    caps += [] if rules.cap is None else [f"{'others ' * bool(caps)}{rules.cap:,} each"]
    strategy = [rules.strategy] * (rules.strategy != STRATEGIES[0])
    strategy += [f"tasks by {rules.selection}"] * bool(rules.selection)
    strategy += [f"a qualification round of {rules.qualification} tasks"] * bool(rules.qualification)
    rows = {
        "Target": f"{rules.target:g}, with at most {rules.max_answers} answers a task",
        "Strategy": ", ".join(strategy),
        "Budget": "" if rules.budget is None else amount(rules.budget),
        "Prices": ", ".join(prices),
        "Caps": ", ".join(caps),
        "Annotators": ", ".join(members[person] for person in team.annotators) or "none yet",
        "Reviewers": ", ".join(members[person] for person in team.reviewers) or "none, so nothing can be verified",
    }
    return (_row(name, text) for name, text in rows.items() if text)


def _row(name: str, text: str) -> str:
    return f"  {name:<11} {text}"
