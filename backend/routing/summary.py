"""What `status` and the dashboard show, worked out by the router so that they need no mathematics."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from backend.routing.classification import Kind
from backend.routing.presence import Presence
from backend.routing.standing import Standing
from backend.store.figures import STATUS_REASONS, verdict_type
from backend.store.project import Holds
from backend.store.summary import MoneySummary, PersonSummary, QuestionSummary
from strategies.job import Ints, Status
from strategies.why import Why

Reports = dict[int, list[dict[str, Any]]]  # by person, then by question
_REASON_CODES = np.array([STATUS_REASONS.index(why) for why in Why])


def count_statuses(statuses: Ints) -> dict[str, int]:
    counts = np.bincount(statuses, minlength=len(Status))
    return {status.name.lower(): int(counts[status]) for status in Status}


def count_needing_absent_people(standing: Standing, presence: Mapping[int, Presence]) -> int:
    working = standing.columns([person for person in standing.team.annotators if presence[person].working])
    working = working[~standing.plan.stopped[working]]
    return int(((standing.plan.status == Status.OPEN) & ~standing.available[:, working].any(1)).sum())


def count_beyond_reviewers(standing: Standing) -> int:
    return int((standing.beyond_reviewers & ~standing.kept & (standing.plan.status != Status.GOLD)).sum())


def describe_tasks(standing: Standing) -> np.ndarray:
    plan = standing.plan
    table = np.empty(len(standing.tasks), verdict_type(len(plan.questions)))
    table["task"], table["status"], table["kept"] = standing.tasks, plan.status, standing.kept
    table["priority"] = plan.priority
    for own, planner in zip(table["questions"].T, plan.questions, strict=True):
        verdicts = planner.verdicts
        own["label"], own["certainty"] = verdicts.label, verdicts.certainty
        own["status"], own["why"] = verdicts.status, _REASON_CODES[planner.whys]
    return table


def describe_questions(standing: Standing) -> list[QuestionSummary]:
    return [
        QuestionSummary(
            name=question.name,
            statuses=count_statuses(planner.verdicts.status),
            accuracy=asdict(planner.verification.accuracy),
        )
        for question, planner in zip(standing.settings.form.questions, standing.plan.questions, strict=True)
    ]


def describe_money(standing: Standing, holds: Holds) -> MoneySummary:
    money, prices = standing.money, dict(zip(standing.people.tolist(), standing.money.prices.tolist(), strict=True))
    # One answer serves every question, so the slowest sets the pace.
    slowest = max(standing.plan.questions, key=lambda planner: planner.answers_to_finish)
    uncapped = replace(money, quota=np.full_like(money.quota, np.inf))
    return MoneySummary(
        budget=standing.settings.options.budget,
        spent=sum(standing.ledger.accounts.spent(person, price) for person, price in prices.items()),
        queued=sum(prices[person] * len(queue) for person, queue in holds.items()),
        answers_to_finish=slowest.answers_to_finish,
        money_to_finish=slowest.money_to_finish,
        exhausted=money.has_budget and not uncapped.affordable[standing.columns(standing.team.annotators)].any(),
    )


def report_on_annotators(standing: Standing) -> Reports:
    by_person = zip(*(planner.annotator_reports() for planner in standing.plan.questions), strict=True)
    return {
        person: list(map(asdict, reports))
        for person, reports in zip(standing.people.tolist(), by_person, strict=True)
        if person in standing.team.annotators
    }


def describe_people(
    standing: Standing, reports: Reports, tabs: Mapping[int, int], holds: Holds, presence: Mapping[int, Presence]
) -> list[PersonSummary]:
    team, money, accounts = standing.team, standing.money, standing.ledger.accounts
    kinds, people = standing.ledger.entries["kind"], standing.ledger.entries["person"]
    answers = {
        kind: Counter(dict(np.transpose(np.unique_counts(people[kinds == kind])).tolist()))
        for kind in (Kind.VOTE, Kind.GOLD)
    }

    def describe(person: int, column: int) -> PersonSummary:
        annotates, price, quota = person in team.annotators, float(money.prices[column]), float(money.quota[column])
        states = {
            "paused": person in standing.settings.decisions.paused,
            "capped": quota < 1,
            "stopped": annotates and standing.plan.stopped[column],
            "working": presence[person].working,
            "away": standing.started[column],
        }
        return PersonSummary.model_validate(
            {
                "id": person,
                "email": team.names[person],
                "role": "annotator" if annotates else "reviewer",
                "state": next((state for state, applies in states.items() if applies), "not started"),
                "answers": answers[Kind.VOTE if annotates else Kind.GOLD][person],
                "waiting": len(holds.get(person, [])),
                "tab": tabs.get(person),
                "price": price,
                "spent": accounts.spent(person, price),
                "cap": quota + accounts.answers[person] if quota < np.inf else None,
                "reports": reports.get(person, []),
            }
        )

    everyone = team.annotators + team.reviewers
    return list(map(describe, everyone, standing.columns(everyone).tolist(), strict=True))
