"""The report of a replay: one HTML page that needs nothing else."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from backend.charts.axes import number_axis, share_axis
from backend.charts.draw import Point, Series, plot, stacked_bar, stylesheet
from backend.cli.report import amount, skill
from backend.cli.savings_text import Savings
from backend.files.answers import Recording
from strategies.hindsight import Outcome
from strategies.job import Status
from strategies.questionnaire import answered_pairs

_MOST_PEOPLE = 15


def savings_page(savings: Savings, recording: Recording, files: Sequence[str], told: Sequence[str]) -> str:
    """told: what was said of the files as they were read."""
    found, run = savings.comparison, savings.run
    statuses = Counter(Status(status).name.lower() for status in np.sort(run.plan.status)[::-1].tolist())
    in_file = np.bincount(answered_pairs(recording.jobs).annotator, minlength=len(recording.annotators))
    asked = np.bincount(run.asked.annotator, minlength=len(in_file))
    reports = run.planner.annotator_reports()
    people = [
        (recording.annotators[who], in_file[who], asked[who], skill(vars(reports[who])) if reports[who].answers else "")
        for who in np.argsort(-asked, kind="stable")[:_MOST_PEOPLE]
    ]
    return (
        Environment(loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined)
        .get_template("replay.html")
        .render(
            savings=savings,
            found=found,
            tasks=len(found.held),
            target=run.planner.policy.target,
            files=files,
            told=told,
            curve=None if savings.obstacle else _curve(savings),
            statuses=statuses,
            status_bar=stacked_bar("Tasks by status", dict(statuses), len(found.held)),
            people=people,
            more_people=len(in_file) - len(people),
            first_question=recording.questions[0].name if len(recording.questions) > 1 else None,
            amount=amount,
            stylesheet=Markup(stylesheet()),
        )
    )


def _curve(savings: Savings) -> Markup:
    found = savings.comparison

    def point(outcome: Outcome) -> Point:
        return Point(outcome.money if savings.priced else outcome.answers / len(found.held), outcome.accuracy)

    lower = [*map(point, found.lower_targets.values()), point(found.replay)]
    series = [
        Series("Fixed overlap", list(map(point, found.overlaps)), "other", "dotted line"),
        *[Series("Surelabel at lower targets (optimistic estimate)", lower, "main", "dashed")] * (len(set(lower)) > 1),
        Series("Your project", [point(found.overlaps[-1])], "muted", "dots"),
        Series("This replay", [point(found.replay)], "main", "dots"),
    ]
    points = [point for one in series for point in one.points]
    title = "Accuracy on the gold tasks" if found.by_gold else "Agreement with the majority of all answers"
    across = number_axis("Money" if savings.priced else "Answers a task", (point.x for point in points))
    return plot(f"{title}, against cost", across, share_axis(title, (point.y for point in points)), series)
